"""The bar along the bottom: the caution slider and the measures that follow it."""
