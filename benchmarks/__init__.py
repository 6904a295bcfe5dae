"""Each module has a `main()` that prints its figures beside a baseline from the same run."""
