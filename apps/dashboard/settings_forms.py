"""The forms of a project's settings."""

import json
from collections.abc import Iterable
from typing import Any, ClassVar, Generic, TypeVar

import pydantic
from django import forms

from apps.dashboard.change_form import ChangeForm
from apps.inputs.errors import InputError
from apps.inputs.validation import Input, plain
from apps.projects.creation import check_slug
from apps.projects.models import Role, Scope
from apps.results.settings import MetricChange, ProjectChange, TagRenaming
from apps.results.tag_values import TagUse

T = TypeVar("T", bound=Input)

LABEL_CHARS = 100
# Of one tag, the newest. The API renames any.
MAX_VALUES_TO_RENAME = 500
_PUBLIC_HELP = "Anyone who can reach this site may read its results and alerts."


class Label(forms.CharField):
    """A few words that tell one thing in a list from the others."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LABEL_CHARS, **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            plain(value)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class Prose(forms.CharField):
    def __init__(self, rows: int, placeholder: str = "", **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "placeholder": placeholder or False})
        super().__init__(required=False, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


class Lines(Prose):
    """A list of names, one a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class BodyForm(ChangeForm, Generic[T]):
    """Once valid, it holds as `body` what the API reads from JSON, so that both keep the same rules."""

    kind: ClassVar[Any]
    body: T

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.changes().items() if name in self.kind.model_fields}

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.body = self.kind.model_validate(self.given())
        except pydantic.ValidationError as error:
            for fault in error.errors():
                field = str(fault["loc"][0])
                self.add_error(
                    field if field in self.fields else None, fault["msg"].removeprefix("Value error, ")
                )


class NewProjectForm(BodyForm[ProjectChange]):
    kind = ProjectChange
    name = forms.CharField(
        validators=[check_slug],
        widget=forms.TextInput({"autofocus": True, "autocapitalize": "none"}),
        help_text="Part of its address, so it can't be changed. Letters, digits, hyphens and underscores.",
    )
    description = Prose(rows=2)
    public = forms.BooleanField(required=False, help_text=_PUBLIC_HELP)


class GeneralForm(BodyForm[ProjectChange]):
    kind = ProjectChange
    description = Prose(rows=2)
    public = forms.BooleanField(required=False, help_text=_PUBLIC_HELP)
    public_files = forms.BooleanField(
        required=False,
        help_text="If the project is public, anyone may also read its raw logs and attachments. "
        "Passwords are masked in logs, but an unusual one can be missed.",
    )
    moving_tags = Lines(
        rows=6,
        help_text="One a line, or joined by commas. "
        "When such a tag changes, a run is judged against the old value. "
        "A new value of any other tag starts a baseline of its own.",
    )
    main_branch = forms.CharField(required=False, help_text="If it is empty, main and master both count.")
    tracked_branches = Lines(
        rows=2,
        help_text="One name or pattern a line, such as 10.*. Each has its own history and alerts. "
        "Any other is judged against the commit that it left, and raises none.",
    )
    repository_url = forms.RegexField(
        r"^https?://[^\s/]+\S*$",
        strip=True,
        required=False,
        label="Repository URL",
        help_text="Commits link to it.",
        error_messages={"invalid": "Give its web address, such as https://github.com/mysql/mysql-server."},
    )
    raw_retention_days = forms.IntegerField(
        required=False,
        min_value=1,
        label="Days to keep uploaded files",
        help_text="If it is empty, they are kept for ever. The results that were read from them always stay.",
    )


class TrackedBranchesForm(BodyForm[ProjectChange]):
    kind = ProjectChange
    tracked_branches = Lines(rows=2)


class MetricForm(BodyForm[MetricChange]):
    kind = MetricChange
    better = forms.TypedChoiceField(
        label="Direction",
        required=False,
        empty_value=None,
        choices=[("higher", "Higher is better"), ("lower", "Lower is better"), ("", "Unknown")],
    )
    min_effect_pct = forms.FloatField(
        label="Minimum effect, in percent", min_value=0, help_text="A smaller change counts as no change."
    )
    unit = forms.CharField(required=False, help_text="Only a label: stored values are not converted.")
    alerts = forms.BooleanField(required=False, label="Raise alerts")


class RenameForm(BodyForm[TagRenaming]):
    kind = TagRenaming
    value = forms.TypedChoiceField(coerce=json.loads)
    to = forms.CharField(label="New value", required=False, help_text="If it is empty, the tag is removed.")

    def __init__(self, tags: Iterable[TagUse], data: Any) -> None:
        super().__init__(data)
        newest = {tag.name: list(tag.values)[-MAX_VALUES_TO_RENAME:] for tag in tags}
        groups = [
            (name, [(json.dumps([name, value]), f"{name}: {value}") for value in values])
            for name, values in newest.items()
        ]
        self.fields["value"].choices = [("", "Choose…"), *groups]  # type: ignore[attr-defined]

    def given(self) -> dict[str, Any]:
        tag, old = self.cleaned_data["value"]
        return {"tag": tag, "from": old, "to": self.cleaned_data["to"]}


class TokenForm(forms.Form):
    name = Label(help_text="What will use it, such as nightly-runner. It is shown beside what it does.")
    scope = forms.ChoiceField(
        initial=Scope.UPLOAD,
        widget=forms.RadioSelect,
        choices=[
            (Scope.READ, "Read: results and alerts"),
            (Scope.UPLOAD, "Upload: also add runs"),
            (Scope.ADMIN, "Admin: also triage, change settings and delete"),
        ],
    )


class InvitationForm(forms.Form):
    note = Label(label="For", required=False, help_text="A reminder for the list of open invitations.")
    role = forms.ChoiceField(
        initial=Role.VIEWER,
        widget=forms.RadioSelect,
        choices=[
            (Role.VIEWER, "Viewer: reads results and alerts"),
            (Role.EDITOR, "Editor: also uploads, triages alerts, excludes and pins runs"),
            (Role.ADMIN, "Admin: also changes settings, members and tokens, and deletes"),
        ],
    )
