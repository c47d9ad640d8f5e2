"""Tells a file's format from its content."""

import re

from apps.formats import json_text
from apps.formats.json_runs import JSON
from apps.formats.model import Format, Limits
from apps.formats.source import Source
from apps.formats.tables import CSV, WORKBOOKS
from apps.formats.tools import TOOLS
from apps.inputs.errors import InputError, quote

FORMATS = (JSON, CSV, *WORKBOOKS, *TOOLS)
_KNOWN = ", ".join(format.name for format in FORMATS)
_ALIASES = {"tsv": "csv", "table": "csv"}
# No tool's JSON has a result that holds `metrics`.
_OWN_JSON = re.compile(r'"results"\s*:\s*\[\s*\{[^{}\[\]]{0,2000}?"metrics"\s*:\s*\{')


def format_named(name: str) -> Format:
    wanted = _ALIASES.get(name.lower(), name)
    for format in FORMATS:
        if _letters(format.name) == _letters(wanted):
            return format
    raise InputError(f"format: {quote(name)} is not a known format. The known ones are {_KNOWN}.")


def formats_of(source: Source, limits: Limits) -> list[Format]:
    """One format, or several where a log holds the output of several tools, or none."""
    if workbooks := [format for format in WORKBOOKS if format.detects(source)]:
        return workbooks[:1]
    if JSON.detects(source):
        if _OWN_JSON.search(source.text):
            return [JSON]
        json_text.check_depth(source.text, limits)
    tools = [tool for tool in TOOLS if tool.detects(source)]
    return tools or [format for format in (JSON, CSV) if format.detects(source)][:1]


def unknown_format(source: Source) -> InputError:
    if not source.text.strip():
        return InputError("the file is empty")
    return InputError(
        f"this is in no known format, or holds no result. The known formats are {_KNOWN}; "
        "the field `format` names one outright."
    )


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
