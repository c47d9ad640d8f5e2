"""Reads a project's archive into this site, whole or not at all."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

from django.db import DataError, IntegrityError, connections, transaction
from tqdm import tqdm

from apps.alerts.delivery.outbox import ALERT_SUBJECT
from apps.alerts.delivery.sending import disable
from apps.alerts.models import Alert, Delivery
from apps.formats.folding import SeriesName
from apps.inputs.errors import InputError
from apps.projects.creation import check_slug
from apps.projects.models import Project, Token
from apps.results.bulk import FIGURES, as_figures, insert_measurements
from apps.results.catalogue import Shape, series_names
from apps.results.models import Configuration, Layout, Measurement, Series, Study, Track
from apps.results.values import SERIES_ID, unpack
from benchsite.archive.chart_addresses import with_moved_charts
from benchsite.archive.ids import reserve
from benchsite.archive.members import add_members
from benchsite.archive.tables import MAGIC, TABLES, VERSION, Column, Table, decoder
from benchsite.archive.upgrades import upgraded

Row = dict[str, Any]
_BY_NAME = {table.name: table for table in TABLES}
_DAMAGE = (
    gzip.BadGzipFile,
    EOFError,
    zlib.error,
    ValueError,
    LookupError,
    TypeError,
    DataError,
    IntegrityError,
)
_HEADER_START = json.dumps({"format": MAGIC}, separators=(",", ":"))[:-1].encode()


@dataclass(frozen=True)
class Imported:
    project: Project
    members_left_out: list[str]
    # Under another name than it had. A copy has no tokens, and its channels are off.
    is_copy: bool


def read_archive(source: IO[bytes], progress: "tqdm[Any]", slug: str | None = None) -> Imported:
    """`slug` names the project, in place of the name that it had."""
    with gzip.GzipFile(fileobj=source) as lines:
        _check_start(lines)
        try:
            with transaction.atomic():
                return _load(map(json.loads, lines), progress, slug)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"it is damaged or cut off, after {progress.n:,} rows ({error!r})") from error


def _check_start(lines: gzip.GzipFile) -> None:
    try:
        start = lines.peek(len(_HEADER_START))
    except _DAMAGE:
        start = b""
    if not start.startswith(_HEADER_START):
        raise InputError("it is not an archive that `benchsite export` wrote")


def _load(records: Iterator[Row], progress: "tqdm[Any]", slug: str | None) -> Imported:
    header = next(records)
    if header["version"] > VERSION:
        raise InputError(f"it was written by the newer Benchsite {header['written_by']}; upgrade this one")
    loader = _Loader(header, slug or header["project"])
    progress.reset(header["total"])
    count, ended = 0, False
    for record in records:
        if ended := "end" in record:
            continue
        loader.insert(_BY_NAME[record["table"]], record["columns"], record["rows"])
        count += len(record["rows"])
        progress.update(len(record["rows"]))
    if not ended or count != header["total"]:
        raise InputError(f"it is cut off, after {count:,} of {header['total']:,} rows")
    if loader.is_copy:
        for channel in loader.project.channels.filter(enabled=True):
            disable(channel.id)
    return Imported(loader.project, add_members(loader.project, header["members"]), loader.is_copy)


class _Loader:
    def __init__(self, header: Row, slug: str) -> None:
        check_slug(slug)
        if Project.objects.filter(slug=slug).exists():
            raise InputError(f"the project {slug} exists; delete it first, or give another name with --as")
        self.slug, self.old_slug, self.is_copy = slug, header["project"], slug != header["project"]
        self.version = header["version"]
        self.database = connections["default"]
        self.shifts: dict[object, int] = {
            table.model: reserve(table.model, header["ids"].get(table.name, ())) for table in TABLES
        }

    @cached_property
    def project(self) -> Project:
        return Project.objects.get(slug=self.slug)

    def insert(self, table: Table, names: list[str], cells: list[list[Any]]) -> None:
        columns = {column.attname: column for column in table.columns}
        given = upgraded(
            self.version, table.name, {name: part for name, *part in zip(names, *cells, strict=True)}
        )
        if unknown := set(given) - set(columns):
            raise InputError(
                f"it has the column {table.name}.{min(unknown)} of a newer Benchsite; upgrade this one"
            )
        values = {name: self._column(columns[name], part) for name, part in given.items()}
        values |= {
            name: [columns[name].get_default()] * len(cells) for name in columns.keys() - values.keys()
        }
        if table.model is Measurement:
            figures = as_figures(values[name] for name in FIGURES)
            insert_measurements(values["run_id"], values["series_id"], figures)
            return
        rows = (dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True))
        self._write(table, [row for row in rows if self._adapt(table, row)])

    def _column(self, column: Column, cells: list[Any]) -> list[Any]:
        convert: Callable[[Any], Any] | None = decoder(column)
        owner = column.related_model or (column.model if column.primary_key else None)
        if shift := self.shifts.get(owner):
            convert = shift.__add__
        return [None if cell is None else convert(cell) for cell in cells] if convert else cells

    def _adapt(self, table: Table, row: Row) -> bool:
        """Change what depends on the site, and say whether the row is wanted."""
        if table.model is Project:
            row["slug"] = self.slug
        elif table.model is Track:
            # What a replay goes on from holds ids, so an archive leaves it out.
            row["needs_replay"] = True
        elif table.model is Study and (self.is_copy or any(self.shifts.values())):
            row["text"] = with_moved_charts(row["text"], self.old_slug, self.shifts)
        elif table.model is Layout:
            ids = (unpack(row["series_ids"]) + self.shifts[Series]).astype(SERIES_ID)
            series = [self._series[series_id] for series_id in ids.tolist()]
            shape = Shape(self.project.id, self._tags[row["configuration_id"]], series)
            row.update(series_ids=ids.tobytes(), fingerprint=shape.fingerprint)
        elif table.model is Delivery and row["subject"].startswith(ALERT_SUBJECT):
            alert_id = int(row["subject"].removeprefix(ALERT_SUBJECT))
            row["subject"] = f"{ALERT_SUBJECT}{alert_id + self.shifts[Alert]}"
        elif table.model is Token:
            # A token opens one project, and an earlier release let a copy have it.
            return not self.is_copy and not Token.objects.filter(digest=row["digest"]).exists()
        return True

    @cached_property
    def _series(self) -> dict[int, SeriesName]:
        return series_names(self.project)

    @cached_property
    def _tags(self) -> dict[int, dict[str, str]]:
        return dict(Configuration.objects.filter(project=self.project).values_list("id", "tags"))

    def _write(self, table: Table, rows: list[Row]) -> None:
        """In SQL, since the models would stamp the rows with the time of the import."""
        columns, quoted = table.columns, self.database.ops.quote_name
        names = ", ".join(quoted(str(column.column)) for column in columns)
        sql = (
            f"INSERT INTO {table.model._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})"
        )
        with self.database.cursor() as cursor:
            cursor.executemany(
                sql, [[c.get_db_prep_save(row[c.attname], self.database) for c in columns] for row in rows]
            )
