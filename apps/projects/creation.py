"""New projects."""

import re

from django.core.exceptions import ValidationError

from apps.projects.models import Project

_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


def check_slug(slug: str) -> None:
    if not _SLUG.fullmatch(slug):
        raise ValidationError(
            f"{slug[:100]!r} can't be a project's name, which is part of its address: use up to 100 letters, "
            "digits, hyphens and underscores, starting with a letter or a digit."
        )


def ensure_project(slug: str, *, public: bool = False) -> Project:
    """The project of this name. `public` applies only if it is new."""
    check_slug(slug)
    return Project.objects.get_or_create(slug=slug, defaults={"public": public})[0]


def create_project(slug: str, *, description: str = "", public: bool = False) -> Project:
    check_slug(slug)
    defaults = {"description": description, "public": public}
    project, is_new = Project.objects.get_or_create(slug=slug, defaults=defaults)
    if not is_new:
        raise ValidationError(f"There is already a project named {slug}.")
    return project
