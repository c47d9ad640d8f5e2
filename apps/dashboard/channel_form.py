"""The form of a channel. Its kind's own fields come from the kind, which also checks them."""

from typing import Any

from django import forms
from django.http import QueryDict
from pydantic.fields import FieldInfo

from apps.alerts.delivery.channels.base import Target
from apps.alerts.models import Channel, Severity
from apps.inputs.errors import quote


class ChannelForm(forms.Form):
    name = forms.CharField(required=False, help_text="Optional. It tells this channel from others.")
    tags = forms.CharField(
        label="Only with these tags",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "hardware=xeon-e5"}),
        help_text="One name=value a line. Leave it empty for every configuration.",
    )
    min_severity = forms.ChoiceField(label="Least severity", choices=Severity.choices)

    def __init__(self, kind: type[Target], data: QueryDict | None, channel: Channel | None = None) -> None:
        super().__init__(data, initial=_shown(kind, channel) if channel else None)
        self.kind = kind
        self.fields |= {name: _field(info, saved=bool(channel)) for name, info in kind.model_fields.items()}
        self.order_fields(list(kind.model_fields))
        if kind.follows_commits:
            del self.fields["min_severity"]

    def clean_tags(self) -> dict[str, str]:
        tags: dict[str, str] = {}
        for line in filter(str.strip, self.cleaned_data["tags"].splitlines()):
            name, equals, value = map(str.strip, line.partition("="))
            if not (name and equals) or name in tags:
                raise forms.ValidationError(f"{quote(line)}: write name=value, with each name once.")
            tags[name] = value
        return tags

    def given(self) -> dict[str, Any]:
        """As the API would be sent it. A secret left empty stays as it is."""
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if value or value is False or name not in self.kind.model_fields
        }


def _field(info: FieldInfo, *, saved: bool) -> forms.Field:
    if info.annotation is bool:
        return forms.BooleanField(label=info.title, required=False, help_text=info.description or "")
    secret = not info.repr
    # Legible while it is typed, but never sent back.
    widget = forms.PasswordInput({"type": "text", "autocomplete": "off"}) if secret else None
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
