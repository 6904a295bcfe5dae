"""Kinds of credal set. Each object holds one set for each row of a batch."""
