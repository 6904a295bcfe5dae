"""The Network tab: a graph editor."""
