"""Losses, and the rules that turn credal sets into sets of classes."""
