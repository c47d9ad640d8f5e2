"""A script from an .xls workbook on its input to JSON. It imports nothing of ours, to start quickly."""

import io
import json
import resource
import sys
from typing import Any

import xlrd


def main(cpu_seconds: int, memory_bytes: int, most_cells: int, cell_chars: int, most_chars: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
    # Other systems refuse this limit, or pay it no heed.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    try:
        answer = json.dumps({"sheets": _sheets(sys.stdin.buffer.read(), most_cells, cell_chars)})
    except MemoryError:
        sys.exit(1)
    # xlrd raises errors of a dozen types.
    except Exception as error:
        answer = json.dumps({"damage": str(error) or type(error).__name__})
    # Many cells may share one long text.
    sys.stdout.write(answer if len(answer) <= most_chars else "{}")


def _sheets(data: bytes, room: int, cell_chars: int) -> list[Any]:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    sheets = []
    for sheet in book.sheets():
        lines = []
        for at in range(sheet.nrows):
            # A cell that has a style and no value does not count.
            width = max((n for n, value in enumerate(sheet.row_values(at), 1) if value != ""), default=0)
            if (room := room - width) < 0:
                raise MemoryError
            if width:
                lines.append(
                    (at + 1, [_cell(book, cell, cell_chars) for cell in sheet.row_slice(at, 0, width)])
                )
        merges = [(left, top + 1, bottom) for top, bottom, left, _ in sheet.merged_cells]
        sheets.append((sheet.name, not sheet.visibility, lines, merges))
    return sheets


def _cell(book: Any, cell: Any, most_chars: int) -> tuple[object, ...]:
    """Its value and, for a number, its format."""
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER:
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return cell.value, ((style and style.format_str) or "")[:most_chars]
        case xlrd.XL_CELL_DATE:
            time = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return (
                time.time().isoformat() if cell.value < 1 else time.isoformat().removesuffix("T00:00:00"),
            )
        case xlrd.XL_CELL_ERROR:
            return (xlrd.error_text_from_code.get(cell.value, "#ERROR"),)
        case xlrd.XL_CELL_BOOLEAN:
            return (bool(cell.value),)
    return (cell.value[:most_chars],)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
