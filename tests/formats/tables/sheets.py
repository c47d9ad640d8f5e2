"""Tables for tests, and what they are read as."""

import io

import openpyxl
import pytest

from apps.formats.model import Hints
from apps.formats.source import Source
from apps.formats.tables import CSV, WORKBOOKS
from apps.formats.tables.choices import with_fields
from apps.inputs.errors import DoubtError, InputError


def parse(content, fields=None, **hints):
    source = Source(content.encode() if isinstance(content, str) else content)
    kind = next((kind for kind in WORKBOOKS if kind.detects(source)), CSV)
    assert kind.detects(source) or "header" in (fields or {})
    return kind.parse(source, with_fields(Hints(**hints), fields or {}))


def read(content, **hints):
    """A line for each value: tags, workload, concurrency, metric, value."""
    return [(run.tags, *reading[:4]) for run in parse(content, **hints).runs for reading in run.readings]


def readings(content, **hints):
    """Metric, value, spread and repeats."""
    return [reading[2:6] for run in parse(content, **hints).runs for reading in run.readings]


def warnings(content, **hints):
    return " ".join(warning.message for warning in parse(content, **hints).warnings)


def refusal(content, error=InputError, **hints):
    with pytest.raises(error) as raised:
        parse(content, **hints)
    return str(raised.value)


def proposal(content, fields=None, **hints):
    with pytest.raises(DoubtError) as raised:
        parse(content, fields, **hints)
    return raised.value.proposal


def workbook(rows, merged=(), **other_sheets):
    book = openpyxl.Workbook()
    sheets = [(book.active, rows), *((book.create_sheet(name), rows) for name, rows in other_sheets.items())]
    for sheet, content in sheets:
        for row in content:
            sheet.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()
