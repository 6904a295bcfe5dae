"""The Data tab: the table, its columns and how it was read."""
