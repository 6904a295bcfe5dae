"""The automatic model: a blend of several families, weighted on rows that they did not see."""
