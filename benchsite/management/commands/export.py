"""`benchsite export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from apps.projects.models import Project
from benchsite.archive.writing import write_archive
from benchsite.management.base import SiteCommand
from benchsite.management.private_files import private_draft


class Command(SiteCommand):
    help = "Write a project, with all that it holds, to an archive."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: standard output")

    def handle(self, *args: Any, project: str, file: str, **options: Any) -> None:
        names = list(Project.objects.order_by("slug").values_list("slug", flat=True))
        if project not in names:
            raise CommandError(
                f"There is no project {project!r}. This site has: {', '.join(names) or 'none'}."
            )
        if file == "-" and sys.stdout.isatty():
            raise CommandError(f"Name a file to write, such as {project}.benchsite.gz.")
        try:
            with (
                _opened(file) as target,
                tqdm(desc=f"Exporting {project}", unit=" rows", unit_scale=True) as bar,
            ):
                write_archive(Project.objects.get(slug=project), target, bar)
        except OSError as error:
            raise CommandError(f"{file} can't be written: {error.strerror}") from error


@contextmanager
def _opened(file: str) -> Iterator[IO[bytes]]:
    if file == "-":
        yield sys.stdout.buffer
        return
    path = Path(file)
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    with private_draft(path) as draft, draft.open("wb") as target:
        yield target
