"""The Predictions tab."""
