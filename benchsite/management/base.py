"""What Benchsite's commands share."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import InterfaceError, OperationalError, connection

from benchsite.database import migrate


class SiteCommand(BaseCommand):
    """A command that finds the database migrated, and says so plainly when it can't be used."""

    migrates = True
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        # Listed for --help alone: benchsite.cli has taken it by now.
        parser.add_argument(
            "--data-dir",
            metavar="DIR",
            help="where the site keeps its files (default: $BENCHSITE_DATA_DIR, or ~/.local/share/benchsite)",
        )
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.migrates:
                self._tell_of_new_database()
                migrate()
            return super().execute(*args, **options)
        except (OperationalError, InterfaceError) as error:
            raise CommandError(f"The database can't be used: {error}") from error

    def _tell_of_new_database(self) -> None:
        """A command that was meant for a running site would otherwise seem to have worked."""
        if connection.vendor == "sqlite" and not (file := Path(connection.settings_dict["NAME"])).exists():
            advice = "If your site is elsewhere, name its directory with --data-dir."
            self.stderr.write(f"Starting a new database in {file.parent}. {advice}", str)
