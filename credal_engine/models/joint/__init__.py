"""Models of one or several targets together."""
