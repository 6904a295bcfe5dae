"""Models whose members each give a distribution, and forests of trees."""
