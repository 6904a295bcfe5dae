"""Classifiers on a directed acyclic graph."""
