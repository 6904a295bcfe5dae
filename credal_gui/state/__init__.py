"""The open analysis and its settings. No widgets."""
