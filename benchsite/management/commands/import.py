"""`benchsite import`."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from apps.alerts.delivery.channel_reads import describe_channel
from apps.inputs.errors import InputError
from benchsite.archive.reading import Imported, read_archive
from benchsite.management.base import SiteCommand


class Command(SiteCommand):
    help = "Create a project from an archive that `benchsite export` wrote."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: standard input")
        parser.add_argument(
            "--as", dest="name", metavar="PROJECT", help="make a copy, with no tokens and its channels off"
        )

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
        for line in _what_is_live(imported):
            self.stdout.write(line)


def _what_is_live(imported: Imported) -> Iterator[str]:
    if imported.is_copy:
        yield "As a copy it has no tokens, and its channels are off."
        return
    if tokens := imported.project.tokens.order_by("id"):
        yield "These tokens work again. Under Settings, revoke any that were revoked after the export:"
        yield from (f"  {token.prefix}…  {token.scope}  {token.name}".rstrip() for token in tokens)
    if channels := imported.project.channels.filter(enabled=True).order_by("id"):
        yield "These channels are on:"
        yield from (f"  {channel.kind}  {describe_channel(channel).target}" for channel in channels)
