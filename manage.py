#!/usr/bin/env python
"""The `benchsite` command, for a checkout. Its help lists the commands of Django too."""

from benchsite.cli import main

if __name__ == "__main__":
    main(list_django_commands=True)
