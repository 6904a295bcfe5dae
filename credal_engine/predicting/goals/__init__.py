"""Goals for the caution value: chosen on held-out rows, or fitted to the rows in hand."""
