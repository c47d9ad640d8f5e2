"""Tells a file's format from its content."""

import difflib
import json
import re
from itertools import islice

from apps.formats import json_text
from apps.formats.edited_csv import edited_format
from apps.formats.json_runs import JSON, ResultInput, RunInput
from apps.formats.model import Format, Limits
from apps.formats.source import Source
from apps.formats.tables import CSV, WORKBOOKS
from apps.formats.tools import TOOLS
from apps.formats.trackers import TRACKERS
from apps.inputs.errors import InputError, quote

FORMATS = (JSON, CSV, *WORKBOOKS, *TOOLS, *TRACKERS)
_KNOWN = ", ".join(format.name for format in FORMATS)
_ALIASES = {"tsv": "csv", "table": "csv"}
_BEFORE_JSON = re.compile(r'(?:\s*+(?:```|//|/\*|#).*+)++\s*+(?:\[\s*+)?\{\s*+"')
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
    is_json = JSON.detects(source)
    if is_json and _OWN_JSON.search(source.text):
        return [JSON]
    # Before the tools, since a commit's message may quote one.
    if trackers := [tracker for tracker in TRACKERS if tracker.detects(source)]:
        return trackers[:1]
    if is_json:
        json_text.check_depth(source.text, limits)
    if not is_json and (edited := edited_format(source, limits)):
        return [edited]
    if tools := [tool for tool in TOOLS if tool.detects(source)]:
        return tools
    if is_json:
        return [] if _is_foreign(source.text, limits) else [JSON]
    if _BEFORE_JSON.match(source.text):
        raise InputError("a comment or a code fence stands before the JSON; remove it")
    return [CSV] if CSV.detects(source) else []


def unknown_format(source: Source) -> InputError:
    if not source.text.strip():
        return InputError("the file is empty")
    if JSON.detects(source):
        return InputError(
            f"the format of this JSON is unknown. The known formats are {_KNOWN}. Other results can "
            'be sent as {"results": [{"workload": "reads", "metrics": {"qps": 5}}]}'
        )
    return InputError(
        f"this is in no known format, or holds no result. The known formats are {_KNOWN}; "
        "the field `format` names one outright."
    )


def _is_foreign(text: str, limits: Limits) -> bool:
    """Whether it is another tool's JSON, and not ours with a slip, which our reader words better."""
    json_text.check_size(text, limits)
    try:
        document, _ = json.JSONDecoder().raw_decode(text.lstrip())
    except ValueError:
        return False
    run = _first(document.get("runs", document) if isinstance(document, dict) else document)
    result = _first(run.get("results")) if isinstance(run, dict) else None
    if isinstance(result, dict) and result:
        return "metrics" not in result and not _has_keys_of(result, ResultInput)
    if not isinstance(run, dict):
        return isinstance(run, list) and bool(run)
    # With no results, only a slip in that very word, or a result that stands alone, is ours.
    if not difflib.get_close_matches("results", [key[:100] for key in islice(run, 20)], cutoff=0.7):
        return not run.keys() <= {*RunInput.__annotations__, *ResultInput.__annotations__}
    return not _has_keys_of(run, RunInput, ResultInput)


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else value


def _has_keys_of(given: dict[str, object], *shapes: type) -> bool:
    """Whether at least half of its first keys are theirs, or nearly."""
    known, keys = ["runs", *(key for shape in shapes for key in shape.__annotations__)], list(given)[:20]
    return 2 * sum(bool(difflib.get_close_matches(key[:100], known, cutoff=0.8)) for key in keys) >= len(keys)


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
