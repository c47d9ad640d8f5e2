"""Keeps secrets out of what is stored.

A file is parsed as it came, so masking changes no value. Then the file and the names read from it are
masked, each on its own.
"""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

from apps.formats.model import Hints, Limits
from apps.formats.source import Source
from apps.formats.tables import delimited, workbooks
from apps.formats.tables.grid import Row
from apps.formats.tables.headers import snake
from apps.formats.tables.layout import HEAD_ROWS, find_header, known_names
from apps.formats.tables.numbers import is_figure
from apps.formats.tools import TOOLS
from apps.inputs.errors import InputError, TooLargeError, quote
from apps.inputs.secrets import MASK, Kind, Shape, find_secrets, kind_of, masked, shape_of, without

# Two for each of the most measurements that an upload holds by default. More would only be slow.
MAX_SECRETS = 200_000
_USUAL_LIMITS = Limits()
_WORD = re.compile(rb'[^\s,;|"]+')


def scrub(source: Source, known: Collection[str] = (), limits: Limits = _USUAL_LIMITS) -> Source:
    """The file to store, also without the `known` secrets. JSON stays JSON, and a table keeps its cells."""
    if workbooks.kind_of(source):
        return _scrub_workbook(source, limits, known)
    if source.is_binary:
        return replace(source, name=masked(source.name))
    is_log = any(tool.detects(source) for tool in TOOLS)
    rows: Sequence[Row] = ()
    if not is_log and _may_name_secret(source.text.encode()) and delimited.detects(source):
        with suppress(InputError):
            rows = delimited.loader(source, limits)(Hints()).rows
    return _scrub_text(source, known, _secret_cells(rows), cells=not is_log)


def _scrub_text(source: Source, known: Collection[str], in_cells: Collection[str], *, cells: bool) -> Source:
    wide = source.encoding.startswith("utf-16")
    data = source.data.decode(source.encoding, "replace").encode() if wide else source.data
    places = find_secrets(data, cells=cells)
    clean = without(data, islice(places, MAX_SECRETS))
    if any(True for _ in places):
        raise TooLargeError(f"the file holds over {MAX_SECRETS:,} passwords; upload it in parts")
    for secret in known:
        clean = clean.replace(secret.encode(), MASK.encode())
    encoding = "cp1252" if source.encoding == "cp1252" else "utf-8"
    if words := {word for cell in in_cells for word in _WORD.findall(cell.encode(encoding, "replace"))}:
        clean = _WORD.sub(lambda word: MASK.encode() if word[0] in words else word[0], clean)
    if clean == data:
        return replace(source, name=masked(source.name))
    clean = clean.decode(errors="replace").encode(source.encoding) if wide else clean
    return replace(source, data=clean, name=masked(source.name))


def _scrub_workbook(source: Source, limits: Limits, known: Collection[str]) -> Source:
    """A workbook cannot be masked, so one that holds a secret gives way to the text of its sheets."""
    text, name = workbooks.strings(source, limits), masked(source.name)
    holds_secret = any(find_secrets(text, cells=False)) or any(secret.encode() in text for secret in known)
    if not holds_secret and not _may_name_secret(text):
        return replace(source, name=name)
    writer, in_cells = csv.writer(saved := io.StringIO()), set()
    for sheet, rows in workbooks.all_rows(source, limits).items():
        writer.writerows([[f"# {sheet}"], *(row.cells for row in rows), []])
        in_cells |= _secret_cells(rows)
    whole = Source(saved.getvalue().encode(errors="replace"), f"{name or 'workbook'}.csv")
    clean = _scrub_text(whole, known, in_cells, cells=True)
    return clean if holds_secret or clean.data != whole.data else replace(source, name=name)


def _may_name_secret(text: bytes) -> bool:
    lowered = text.lower()
    return any(
        word in lowered for word in (b"pass", b"pw", b"secret", b"token", b"key", b"credential", b"cookie")
    )


def _secret_cells(rows: Sequence[Row]) -> set[str]:
    """Those below a header such as `Password`, and beside such a word that has only them in its row."""
    header = rows[find_header(rows[:HEAD_ROWS])] if rows else Row(0, [])
    names = {at: name for at, cell in enumerate(header.cells) if kind_of(name := snake(cell))}
    pairs = set()
    for row in rows:
        if row.line > header.line:
            pairs |= {(name, row.cells[at]) for at, name in names.items() if at < len(row.cells)}
        if len(filled := [cell for cell in row.cells if cell]) == 2 and not is_figure(filled[1]):
            pairs.add((snake(filled[0]), filled[1]))
    return {cell for name, cell in pairs if _is_secret_cell(name, cell)}


def _is_secret_cell(name: str, cell: str) -> bool:
    """`hash_password` may be a workload, and `ms/token` a metric."""
    if not _is_secret(name, cell) or known_names([cell]) or (is_figure(cell) and name != "password"):
        return False
    return kind_of(name) is Kind.PASSWORD or shape_of(cell) is Shape.RANDOM


class NameMasker:
    """Masks the names of one upload, and refuses to make one name of two."""

    # Each is a pass over the files.
    _MOST_KNOWN = 20

    def __init__(self) -> None:
        self._originals: dict[tuple[str, str], str] = {}
        self.masked = cache(masked)
        # Values that only their tag or fact shows to be secret, as in a table's column.
        self.known: set[str] = set()

    def name(self, text: str, kind: str) -> str:
        return self._distinct(text, self.masked(text), kind)

    def tags(self, tags: Mapping[str, str]) -> dict[str, str]:
        return {self.name(name, "tag name"): self._tag(name, value) for name, value in tags.items()}

    def fact(self, name: str, value: str) -> str:
        return self._whole(value) if _is_secret(name, value) else self.masked(value)

    def _tag(self, name: str, value: str) -> str:
        if not _is_secret(name, value):
            return self.name(value, f"tag {name}")
        if value != MASK and shape_of(value) is not Shape.RANDOM:
            # Masked, it would be one configuration with the next upload's variant. Kept, it might leak.
            raise InputError(
                f"tag {quote(name)} may hold a secret. Leave it out, or if its value only names a variant, "
                f"call it {quote(f'{name}_kind')}"
            )
        return self._distinct(value, self._whole(value), f"tag {name}")

    def _whole(self, value: str) -> str:
        if shape_of(value) is Shape.RANDOM and len(self.known) < self._MOST_KNOWN:
            self.known.add(value)
        return MASK

    def _distinct(self, text: str, name: str, kind: str) -> str:
        if MASK in name and self._originals.setdefault((kind, name), text) != text:
            raise InputError(
                f"{kind} {quote(name)} stands for two that differ only in what looks like a secret, which is "
                "not stored. Give them names that differ elsewhere, or take the secret out"
            )
        return name


def _is_secret(name: str, value: str) -> bool:
    if not value or not (kind := kind_of(name)):
        return False
    # PostgreSQL has a method of that name.
    shape = Shape.WORD if value == "password" else shape_of(value)
    return shape is not Shape.LABEL and not (kind is Kind.KEY and shape in (Shape.NUMBER, Shape.WORD))
