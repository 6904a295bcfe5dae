"""What is written: exports, reports, copied commands, models and projects."""
