"""The `credal` command."""
