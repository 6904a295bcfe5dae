"""The form of model settings, made from the catalogue."""
