"""Projects in a database that is thrown away at exit: SQLite, or PostgreSQL with TEST_DATABASE=postgresql."""

import json
import os
from datetime import UTC, datetime, timedelta

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

# Models can be imported only once Django is set up.
# ruff: noqa: E402
from apps.alerts.models import Alert
from apps.formats.source import Source
from apps.judging.judge import analyse
from apps.projects.creation import ensure_project
from apps.results.ingest import ingest
from apps.stats.samples import Floats
from benchsite.database import migrate

LEVELS = (1, 8, 32, 128, 256)
START = datetime(2020, 1, 1, tzinfo=UTC)


class ScratchProject:
    """One configuration, whose series are sweeps of five levels."""

    def __init__(self, slug: str) -> None:
        migrate()
        self.project = ensure_project(slug)
        self.run_ids: list[int] = []

    def upload(self, table: Floats) -> None:
        """A run for each column."""
        for column in table.T.tolist():
            results = [
                {"workload": f"w{row // 5}", "concurrency": LEVELS[row % 5], "metrics": {"qps": value}}
                for row, value in enumerate(column)
            ]
            run = {"started_at": (START + timedelta(len(self.run_ids))).isoformat(), "results": results}
            (stored,) = ingest(self.project, [Source(json.dumps(run).encode())], {}).runs
            self.run_ids.append(stored.id)

    def judge(self) -> None:
        analyse(self.project.tracks.get().id)

    def alerts(self) -> list[Alert]:
        return list(self.project.alerts.order_by("id"))
