"""A table as typed, the dataset made from it, and the rows that models see."""
