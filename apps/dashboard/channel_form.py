"""The form of a channel. Its kind's own fields come from the kind, which also checks them."""

import re
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic.fields import FieldInfo

from apps.alerts.delivery.channels.base import Target
from apps.alerts.models import Channel, Severity
from apps.dashboard.change_form import ChangeForm
from apps.dashboard.settings_forms import Prose
from apps.inputs.errors import quote
from apps.results.settings import USUAL_TAGS

# A filter on the value "nuc, kernel=6.1" would silently match nothing.
_ANOTHER_TAG = re.compile(rf"[,;\s]({'|'.join(USUAL_TAGS)})\s*=", re.IGNORECASE)


class ChannelForm(ChangeForm):
    name = forms.CharField(required=False, help_text="Optional. It tells this channel from others.")
    tags = Prose(
        rows=2,
        placeholder="hardware=xeon-e5",
        label="Only with these tags",
        help_text="One name=value a line. Leave it empty for every configuration.",
    )
    min_severity = forms.ChoiceField(label="Least severity", choices=Severity.choices)

    def __init__(self, kind: type[Target], data: QueryDict | None, channel: Channel | None = None) -> None:
        self.kind = kind
        super().__init__(data, initial=_shown(kind, channel) if channel else None)
        self.order_fields(list(kind.model_fields))
        if kind.follows_commits:
            del self.fields["min_severity"]

    def more_fields(self) -> dict[str, forms.Field]:
        return {name: _field(info, saved=bool(self.initial)) for name, info in self.kind.model_fields.items()}

    def clean_tags(self) -> dict[str, str]:
        tags: dict[str, str] = {}
        for line in filter(str.strip, self.cleaned_data["tags"].splitlines()):
            name, equals, value = map(str.strip, line.partition("="))
            if not (name and equals) or name in tags:
                raise forms.ValidationError(f"{quote(line)}: write name=value, with each name once.")
            if _ANOTHER_TAG.search(value):
                raise forms.ValidationError(f"{quote(line)}: put each name=value on a line of its own.")
            tags[name] = value
        return tags

    def given(self) -> dict[str, Any]:
        """As the API would be sent it. A secret left empty stays as it is."""
        return {
            name: value
            for name, value in self.changes().items()
            if value or value is False or name not in self.kind.model_fields
        }


def _field(info: FieldInfo, *, saved: bool) -> forms.Field:
    if info.annotation is bool:
        return forms.BooleanField(label=info.title, required=False, help_text=info.description or "")
    secret = not info.repr
    # A saved secret is never among the initial values. Only one that was just typed and refused comes back.
    widget = forms.TextInput({"autocomplete": "off"}) if secret else None
    kept = secret and saved
    return forms.CharField(
        label=info.title,
        required=info.is_required() and not kept,
        widget=widget,
        help_text="Saved, and not shown. Leave it empty to keep it." if kept else info.description or "",
    )


def _shown(kind: type[Target], channel: Channel) -> dict[str, str]:
    open_fields = {name: value for name, value in channel.config.items() if kind.model_fields[name].repr}
    return {
        **{
            name: ", ".join(value) if isinstance(value, list) else value
            for name, value in open_fields.items()
        },
        "name": channel.name,
        "tags": "\n".join(f"{name}={value}" for name, value in channel.tags.items()),
        "min_severity": channel.min_severity,
    }
