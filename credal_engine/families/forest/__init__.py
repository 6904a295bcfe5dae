"""Forests of trees."""
