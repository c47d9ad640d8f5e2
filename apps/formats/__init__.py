"""Bytes to results: tool output, tables, units and host facts. No Django."""
