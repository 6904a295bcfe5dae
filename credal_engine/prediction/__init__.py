"""A trained predictor, and what it says of a table."""
