"""Reading files, column kinds and roles, encoding, cuts, and writing tables."""
