"""Exact inference where a row's gaps lie between the class and what is known."""
