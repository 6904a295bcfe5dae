"""AODE."""
