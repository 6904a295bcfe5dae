"""Finding the rows that are not independent of each other, so that no test parts them."""
