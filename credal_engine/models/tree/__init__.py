"""Credal decision trees."""
