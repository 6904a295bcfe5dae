"""Settings, declared once as data for the form, the flags, validation and saved files."""
