"""What every family builds on: the interfaces, and parts that several share."""
