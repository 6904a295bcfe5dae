"""Directed acyclic graphs: the type, scores, structure learning and graph files."""
