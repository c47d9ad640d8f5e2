#!/usr/bin/env python
"""The `benchsite` command, for a checkout."""

from benchsite.cli import main

if __name__ == "__main__":
    main()
