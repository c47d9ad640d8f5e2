"""Benchsite's apps; docs/architecture.md shows how they fit."""
