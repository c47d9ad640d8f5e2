"""`benchsite import`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from apps.inputs.errors import InputError
from benchsite.archive.reading import read_archive
from benchsite.management.base import SiteCommand


class Command(SiteCommand):
    help = "Create a project from an archive that `benchsite export` wrote."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: standard input")
        parser.add_argument("--as", dest="name", metavar="PROJECT", help="default: the name that it had")

    def handle(self, *args: Any, file: str, name: str | None, **options: Any) -> None:
        if file == "-" and sys.stdin.isatty():
            raise CommandError("Name the archive to read.")
        try:
            with (
                nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source,
                tqdm(desc="Importing", unit=" rows", unit_scale=True) as bar,
            ):
                imported = read_archive(source, bar, name)
        except ValidationError as error:
            raise CommandError(error.message) from None
        except (InputError, OSError) as error:
            raise CommandError(f"Nothing was imported from {file}: {error}") from error
        for member in imported.members_left_out:
            self.stderr.write(f"{member} was not made a member: here that name is another account's.")
        self.stdout.write(f"Imported {imported.project.slug}, with {imported.project.runs.count():,} runs.")
