"""Tables for tests, and what they are read as."""

import io

import openpyxl
import pytest

from apps.formats.model import Hints
from apps.formats.source import Source
from apps.formats.tables import CSV, XLSX
from apps.inputs.errors import InputError


def parse(content, **hints):
    source = Source(content.encode() if isinstance(content, str) else content)
    kind = XLSX if XLSX.detects(source) else CSV
    assert kind.detects(source)
    return kind.parse(source, Hints(**hints))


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
