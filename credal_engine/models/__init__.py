"""The model families with their settings, and what they build on."""
