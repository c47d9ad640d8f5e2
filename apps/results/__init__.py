"""Configurations, runs and measurements: storing and reading them."""
