"""Reading and writing tables: one module for each format, and what the formats share."""
