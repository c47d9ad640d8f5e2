"""The fields that come with an upload's files."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from apps.formats.dates import read_time
from apps.formats.host import HOST_FIELDS, read_facts
from apps.formats.model import Hints, Limits
from apps.formats.settings import read_settings
from apps.formats.tables.choices import COLUMN_PREFIXES
from apps.formats.tags import FIRST_CLASS_TAGS, clean_tags
from apps.inputs.errors import InputError, located, quote
from apps.inputs.notices import Notice
from apps.inputs.secrets import masked
from apps.inputs.validation import (
    MAX_INT,
    MAX_TEXT_CHARS,
    Input,
    StudyName,
    Text,
    clean_name,
    explain,
    plain,
    unknown_field,
)


class NamedFields(Input):
    """The fields whose names are fixed. The descriptions are the API's documentation."""

    workload: Text = Field("", description="For results whose file does not say.")
    concurrency: Annotated[int, Field(ge=0, le=MAX_INT)] | None = Field(
        None, description="For results whose file does not say."
    )
    commit: Text = ""
    branch: Text = ""
    committed_at: Text = Field("", description="The committer's date, git's `%cI`. It orders the history.")
    base_commit: Text = Field("", description="For a run of a branch: its merge base.")
    base_committed_at: Text = Field("", description="The committer's date of `base_commit`.")
    base_branch: Text = Field("", description="The branch's target. By default the main branch.")
    failed: Text = Field("", description="What failed while measuring, if anything. It fails the gate.")
    started_at: Text = Field("", description="By default the time in the file, else now.")
    queued_at: Text = Field("", description="Stands in for now, for an upload that had to wait.")
    study: StudyName = Field("", description="Puts the runs into this study, which is made if it is new.")
    round: Annotated[int, Field(ge=0, le=MAX_INT)] | None = Field(
        None, description="In a study, runs of one round ran side by side."
    )
    server_memory_mib: Annotated[float, Field(gt=0, le=MAX_INT)] | None = Field(
        None, description="The server's peak resident size, which is stored as a metric of this name."
    )
    bisection: Annotated[int, Field(ge=1, le=MAX_INT)] | None = Field(
        None, description="The id of the bisection that asked for this commit."
    )
    warmup_s: Annotated[float, Field(ge=0, le=MAX_INT)] = Field(
        0, description="Rates come from the tool's progress lines after so many seconds."
    )
    pattern: Text = Field(
        "", description="For an archive: what its paths mean, such as `*/{tag.database}/{workload}.log`."
    )
    format: Text = Field("", description="Overrides detection.")
    metric: Text = Field("", description="For a wide table: what its cells are.")
    columns: Text = Field("", description="For a wide table: what its other headers are values of.")
    unit: Text = Field("", description="For a wide table: the unit of its cells.")
    better: Literal["higher", "lower"] | None = Field(None, description="For a wide table: its direction.")
    header: Annotated[str, Field(pattern=r"^(none|[1-9][0-9]{0,6})?$")] = Field(
        "", description="The number of the line with a table's header, or `none`."
    )
    oldest: Literal["first", "last"] | None = Field(
        None, description="Where a table with no times has its oldest run. By default first."
    )
    ignore: Text = Field("", description="A table's columns to skip, joined by commas.")
    decimal: Literal["point", "comma"] | None = Field(None, description="Settles a number such as 1,234.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="Settles a date such as 03/04/2018.")
    sheet: Text = Field("", description="The sheet of a workbook to read.")
    dry_run: bool = Field(False, description="Answer with what would be stored, and store nothing.")
    notify: bool = Field(True, description="False for an import: alerts open, but nothing is sent.")


SETTINGS_FIELD = "settings"
ATTACH_FIELD = "attach"
HOST_FIELD_NAMES = tuple(f"host.{name}" for name in HOST_FIELDS)
# Files of /proc claim a size of zero, and curl believes them.
_FROM_PROC = ("cmdline", "cpuinfo", "meminfo")


@dataclass(frozen=True)
class Fields:
    named: NamedFields
    tags: Mapping[str, str]
    facts: Mapping[str, str]
    # As facts. They are ready to be stored, and count toward a limit of their own.
    settings: Mapping[str, str]
    started_at: datetime | None
    queued_at: datetime | None
    committed_at: datetime | None
    base_committed_at: datetime | None
    hints: Hints
    warnings: list[Notice]


def read_fields(given: Mapping[str, str], limits: Limits) -> Fields:
    """An empty field counts as absent, as `-F commit=$COMMIT` sends it where there is none."""
    tags: list[tuple[str, str]] = []
    by_column: dict[str, str] = {}
    host, named = {}, {}
    facts: dict[str, str] = {}
    for name, value in given.items():
        if name in FIRST_CLASS_TAGS or name.startswith("tag."):
            tags.append((name.removeprefix("tag."), value))
        elif name in HOST_FIELD_NAMES:
            host[name.removeprefix("host.")] = value
        elif name.startswith(COLUMN_PREFIXES):
            with located(quote(name)):
                by_column[plain(name)] = clean_name(value, "its value", limits.name_chars)
        elif name.startswith("fact.") and name != "fact.":
            facts |= {name.removeprefix("fact."): value} if value.strip() else {}
        elif name == SETTINGS_FIELD:
            continue
        elif name not in NamedFields.model_fields:
            raise _unknown(name)
        elif value.strip():
            named[name] = masked(value.strip()) if len(value) <= MAX_TEXT_CHARS else value
    try:
        fields = NamedFields.model_validate(named)
    except ValidationError as error:
        raise explain(error) from None
    with located(SETTINGS_FIELD):
        settings, doubts = read_settings(given.get(SETTINGS_FIELD, ""))
    return Fields(
        named=fields,
        tags=clean_tags(tags, limits),
        facts=read_facts(host) | facts,
        settings=settings,
        started_at=_time(fields, "started_at"),
        queued_at=_time(fields, "queued_at"),
        committed_at=_time(fields, "committed_at"),
        base_committed_at=_time(fields, "base_committed_at"),
        hints=_hints(fields, by_column, limits),
        warnings=doubts
        + [_empty(name) for name in _FROM_PROC if host.get(name) == ""]
        + ([Notice("failed_run", fields.failed)] if fields.failed else []),
    )


def _time(fields: NamedFields, name: str) -> datetime | None:
    with located(name):
        return read_time(text, fields.date_order) if (text := getattr(fields, name)) else None


def _empty(name: str) -> Notice:
    advice = f"pipe it in, as in `cat /proc/{name} | curl … -F host.{name}=@-`, or use the runner script"
    return Notice("empty_host_field", f"host.{name} is empty, as curl sends a file of /proc; {advice}.")


def _unknown(name: str) -> InputError:
    if name.lower() in ("threads", "clients"):
        return InputError(f"{quote(name)} is not a known field. Did you mean concurrency?")
    error = unknown_field(
        name,
        [
            *FIRST_CLASS_TAGS,
            *NamedFields.model_fields,
            *HOST_FIELD_NAMES,
            SETTINGS_FIELD,
            ATTACH_FIELD,
            "file",
        ],
    )
    return InputError(f"{error} For a tag of that name, send {quote(f'tag.{name}')}.")


def _hints(fields: NamedFields, by_column: Mapping[str, str], limits: Limits) -> Hints:
    return Hints(
        metric=fields.metric,
        columns=fields.columns,
        ignore=tuple(filter(None, map(str.strip, fields.ignore.split(",")))),
        decimal=fields.decimal,
        date_order=fields.date_order,
        sheet=fields.sheet,
        header=fields.header,
        unit=fields.unit,
        better=fields.better or "",
        oldest=fields.oldest or "",
        by_column={name: value for name, value in by_column.items() if value},
        workload=fields.workload,
        warmup_s=fields.warmup_s,
        limits=limits,
    )
