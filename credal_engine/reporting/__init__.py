"""Exports, reports and copied commands."""
