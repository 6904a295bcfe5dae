"""The model families. Each declares itself in its `family` module."""
