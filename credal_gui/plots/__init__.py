"""Plots: each draws plain arrays, and knows nothing of the open analysis."""
