"""A small neural network whose weights are drawn from their posterior."""
