"""Testing a model on rows that it did not see, and comparing the results."""
