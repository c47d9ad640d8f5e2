"""`benchsite backup`."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import connection

from benchsite.management.base import SiteCommand
from benchsite.management.private_files import private_draft


class Command(SiteCommand):
    help = "Copy the embedded database, even while the site is in use."
    # A backup is made before an upgrade, perhaps by the new version, and the old one must be able to open it.
    migrates = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        if connection.vendor != "sqlite":
            raise CommandError(
                "This site is on PostgreSQL. Back it up with pg_dump, as docs/operating.md shows."
            )
        database = Path(connection.settings_dict["NAME"]).resolve()
        if not database.exists():
            raise CommandError(f"There is no database in {database.parent}. Name the site's with --data-dir.")
        target = file.resolve()
        if str(target) in (f"{database}{ending}" for ending in ("", "-wal", "-shm")):
            raise CommandError(f"{file} is a part of the site's own database. Name another file.")
        if target.exists() and not target.is_file():
            raise CommandError(f"{file} is not a file. Name one, such as site.sqlite3.")
        try:
            with private_draft(target) as draft:
                _copy(database, draft)
        except (OSError, sqlite3.Error) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise CommandError(f"No backup was written to {file}: {reason}") from error
        return f"Wrote {file}, {target.stat().st_size / 1e6:,.1f} MB."


def _copy(database: Path, draft: Path) -> None:
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(draft)) as copy:
        # In one step, which reads one snapshot. A copy in several steps starts again after every upload.
        source.backup(copy, pages=-1)
        # So that it stays one file, and opens on read-only media.
        copy.execute("PRAGMA journal_mode=DELETE")
