"""Training a predictor, and what it says of a table: beliefs, decisions and measures."""
