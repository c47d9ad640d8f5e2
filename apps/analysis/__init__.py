"""Chooses baselines, judges runs and compares configurations."""
