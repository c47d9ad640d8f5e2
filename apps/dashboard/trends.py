"""One series for each configuration on the overview, with its latest values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

import numpy as np

from apps.analysis.inventory import Inventory
from apps.analysis.lines import lines_of
from apps.analysis.metric_order import by_interest
from apps.analysis.text.wording import place
from apps.projects.models import Project
from apps.results.models import Run
from apps.results.values import NO_RUN, latest_values, unpack
from apps.stats.samples import SeriesKey

# A month of nightly runs.
TREND_RUNS = 30


@dataclass(frozen=True)
class Trend:
    series: SeriesKey
    # Oldest first, along the configuration's line, so that a new kernel's loss shows as a drop.
    values: list[float]

    @property
    def place(self) -> str:
        return place(*self.series)

    @property
    def query(self) -> str:
        return urlencode({name: value for name, value in self.series._asdict().items() if value is not None})


def trends(project: Project, latest: Sequence[Run], alerting: Mapping[int, SeriesKey]) -> list[Trend | None]:
    """For each run's configuration: the series that its alert names, else the one a report leads with."""
    names = Inventory(project).series(None, None)
    chosen = [_leading(run, names, alerting.get(run.configuration_id)) for run in latest]
    lines = lines_of(project, [run.configuration for run in latest], TREND_RUNS)
    read = latest_values(lines, TREND_RUNS, branches=project.main_branches, series_ids=set(chosen))
    found: list[Trend | None] = []
    for run, series_id, values in zip(latest, chosen, read, strict=True):
        cells = np.equal(values.series_ids, series_id)[:, None] & (values.run_ids != NO_RUN)
        on_line = run.branch in project.main_branches and cells.any()
        found.append(Trend(names[series_id], values.value[cells].tolist()) if on_line else None)
    return found


def _leading(run: Run, names: Mapping[int, SeriesKey], alerting: SeriesKey | None) -> int:
    ids: list[int] = unpack(run.layout.series_ids).tolist()
    metric = by_interest(names[each].metric for each in ids)[0]

    def rank(series_id: int) -> tuple[bool, bool, str, int]:
        name = names[series_id]
        return name != alerting, name.metric != metric, name.workload, -(name.concurrency or 0)

    return min(ids, key=rank)
