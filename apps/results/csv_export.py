"""Rows as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Iterator

from apps.formats.tables.escaping import escape

MEDIA_TYPE = "text/csv; charset=utf-8"
# Without it, Excel reads UTF-8 as the local code page.
BYTE_ORDER_MARK = "\ufeff"
# A stream is sent in pieces of about this size.
_PIECE_CHARS = 2**16


def csv_pieces(rows: Iterable[Iterable[object]], start: str = "") -> Iterator[str]:
    """No text becomes a formula. Numbers stay as they are, and None is an empty cell."""
    text = io.StringIO()
    text.write(start)
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([escape(cell) if isinstance(cell, str) else cell for cell in row])
        if text.tell() >= _PIECE_CHARS:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()
