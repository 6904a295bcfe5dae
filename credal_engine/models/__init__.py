"""Model families. Each turns rows into `Beliefs`."""
