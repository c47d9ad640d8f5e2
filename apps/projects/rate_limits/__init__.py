"""Limits on uploads and on wrong passwords, counted in `windows` of time."""
