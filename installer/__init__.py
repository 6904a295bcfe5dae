"""Builds the Windows installer on Linux, and tries it under Wine."""
