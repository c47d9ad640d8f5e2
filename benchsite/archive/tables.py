"""The tables that an archive holds, and how their cells are written."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeAlias

from django.db import models

from apps.alerts.models import Alert, Channel, Delivery, Event
from apps.analysis.models import Judgement, Pin, SweepBaseline
from apps.projects.models import Project, Token
from apps.results import models as results

MAGIC = "benchsite-archive"
# Raise it when a column's name or meaning changes, and have `upgrades` convert the earlier versions.
# A new column with a default needs neither.
VERSION = 2

Column: TypeAlias = "models.Field[Any, Any]"


@dataclass(frozen=True)
class Table:
    name: str
    model: type[models.Model]
    # The lookup from a row to its project.
    owner: str
    # Rows to a line. Few where one row can be large.
    batch: int = 1000

    @property
    def columns(self) -> list[Column]:
        return list(self.model._meta.concrete_fields)

    @property
    def numbered(self) -> bool:
        return isinstance(self.model._meta.pk, models.AutoField)

    def rows_of(self, project: Project) -> models.QuerySet[models.Model]:
        return self.model._default_manager.filter(**{self.owner: project.id}).order_by("pk")


TABLES = (
    Table("project", Project, "id"),
    Table("token", Token, "project"),
    Table("metric", results.Metric, "project"),
    Table("series", results.Series, "metric__project"),
    Table("track", results.Track, "project"),
    Table("configuration", results.Configuration, "project"),
    Table("layout", results.Layout, "track__project", batch=20),
    Table("upload", results.Upload, "project", batch=4),
    Table("study", results.Study, "project", batch=20),
    Table("bisection", results.Bisection, "project", batch=20),
    Table("run", results.Run, "project"),
    Table("measurement", results.Measurement, "run__project", batch=20_000),
    Table("timeline", results.Timeline, "run__project", batch=20),
    Table("note", results.Note, "run__project"),
    Table("attachment", results.Attachment, "run__project", batch=1),
    Table("table_reading", results.TableReading, "project", batch=20),
    Table("pin", Pin, "run__project"),
    Table("judgement", Judgement, "run__project", batch=20),
    Table("sweep_baseline", SweepBaseline, "run__project", batch=20),
    Table("alert", Alert, "project", batch=4),
    Table("event", Event, "alert__project"),
    Table("channel", Channel, "project"),
    Table("delivery", Delivery, "channel__project"),
)


def encode(cell: object) -> str:
    """For the cells that JSON has no type for."""
    if isinstance(cell, datetime):
        return cell.isoformat()
    if isinstance(cell, bytes | memoryview):
        return base64.b64encode(cell).decode()
    raise TypeError(f"an archive has no form for {type(cell).__name__}")


def decoder(column: Column) -> Callable[[Any], Any] | None:
    if isinstance(column, models.DateTimeField):
        return datetime.fromisoformat
    return base64.b64decode if isinstance(column, models.BinaryField) else None
