"""What an analyst should know before believing a result: one module for each check."""
