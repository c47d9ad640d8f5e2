"""`benchsite token create`."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from apps.inputs.errors import InputError
from apps.inputs.validation import plain
from apps.projects.creation import ensure_project
from apps.projects.models import Scope
from apps.projects.tokens import create_token
from benchsite.management.base import SiteCommand


class Command(SiteCommand):
    help = "Create a token for a project, and the project if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create"])
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--scope",
            choices=Scope.values,
            default=Scope.UPLOAD.value,
            help="each includes those before it (default: upload)",
        )
        parser.add_argument("--public", action="store_true", help="let anyone read the project, if it is new")
        parser.add_argument("--name", default="", help="what the token is for, to show in lists and logs")

    def handle(self, *args: Any, project: str, scope: str, public: bool, name: str, **options: Any) -> None:
        try:
            plain(name)
            found = ensure_project(project, public=public)
        except ValidationError as error:
            raise CommandError(error.message) from None
        except InputError as error:
            raise CommandError(f"--name: {error}") from None
        if public and not found.public:
            self.stderr.write(f"{project} exists and stays private; change that in its settings.")
        self.stdout.write(create_token(found, Scope(scope), name))
