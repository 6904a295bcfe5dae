"""Credal sets, and the rules and losses that decide on them."""
