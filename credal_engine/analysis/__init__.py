"""Testing a model, explaining its answers, and finding what to beware of."""
