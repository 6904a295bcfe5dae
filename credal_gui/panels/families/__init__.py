"""Views of a whole trained model, for the families that have no graph."""
