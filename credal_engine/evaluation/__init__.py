"""Measures and cross-validation."""
