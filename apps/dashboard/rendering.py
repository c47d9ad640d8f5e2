"""How Django draws forms, and names static files."""

import hashlib
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.forms.renderers import DjangoTemplates


class FormRenderer(DjangoTemplates):
    form_template_name = "dashboard/forms/form.html"
    field_template_name = "dashboard/forms/field.html"


class VersionedStorage(StaticFilesStorage):
    """Adds a hash of a file to its address, so that browsers keep it until an upgrade changes it."""

    def url(self, name: str | None) -> str:
        return super().url(name) + _version(name or "")


@cache
def _version(name: str) -> str:
    found = finders.find(name)
    if not found or not Path(found).is_file():
        return ""
    return f"?v={hashlib.sha256(Path(found).read_bytes()).hexdigest()[:12]}"
