"""What a column holds: its values, numbers, kind, role and cuts."""
