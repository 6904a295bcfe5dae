"""Fitting models, and choosing their caution."""
