"""Excel 97–2003 workbooks (.xls).

A damaged file can keep xlrd busy, or growing, without end. So it runs in a process of its own, with limits.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.tables.grid import Row, collect
from apps.formats.tables.layout import HEAD_ROWS
from apps.formats.tables.workbooks.sheets import (
    MAX_CELL_CHARS,
    MAX_CPU_SECONDS,
    MAX_ELEMENTS,
    Sheet,
    cell_text,
    completed,
)
from apps.inputs.errors import TooLargeError

# Several times what the most cells take.
MAX_MEMORY_BYTES = 512 * 2**20

_SCRIPT = Path(__file__).with_name("xls_process.py")


def detects(source: Source) -> bool:
    return source.is_binary and not source.is_zip


def sheets(data: bytes, limits: Limits) -> list[Sheet]:
    bounds = map(str, (MAX_CPU_SECONDS, MAX_MEMORY_BYTES, MAX_ELEMENTS, MAX_CELL_CHARS, limits.body_bytes))
    # -P keeps the script's neighbours from standing in for other modules.
    command = [sys.executable, "-P", str(_SCRIPT), *bounds]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    answer = json.loads(done.stdout) if done.returncode == 0 else {}
    if "damage" in answer:
        raise ValueError(answer["damage"])
    if "sheets" not in answer:
        raise TooLargeError("The workbook has too many cells, or is damaged. Save the results as CSV.")
    found = []
    for name, visible, lines, merges in answer["sheets"]:
        rows = collect((Row(line, [cell_text(*cell) for cell in cells]) for line, cells in lines), limits)
        found.append(Sheet(name, visible, rows[:HEAD_ROWS], partial(completed, rows, merges, limits)))
    return found
