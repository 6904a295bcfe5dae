"""Measures of predictions, as plain functions of arrays."""
