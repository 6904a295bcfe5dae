"""A network fitted by its conditional likelihood. docs/methods.md describes the method."""
