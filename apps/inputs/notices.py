"""Warnings about input that could still be used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """A warning that travels with a result."""

    code: str
    message: str
