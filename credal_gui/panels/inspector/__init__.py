"""The inspector: why one row got its set of classes."""
