"""A bisection's runs so far, each as one score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from apps.alerts.bisection.history import History
from apps.formats.folding import SeriesName
from apps.results.bisections import place_among, place_in, sought_series
from apps.results.models import Bisection, Measurement, Run
from apps.stats.bisection.scores import Expectation, Gauge, expectation, gauge_of
from apps.stats.samples import Rule

# A metric's minimum effect may be zero, but a loss to look for may not.
LEAST_LOSS = 0.001


@dataclass(frozen=True)
class Trials:
    # In the order of arrival, with the place of each one's commit, and its score.
    runs: list[Run]
    places: list[int]
    scores: list[float]
    gauge: Gauge
    expected: Expectation

    def change_pct(self, score: float, since: float | None = None) -> float | None:
        """Against the old level, or another score. None where the series holds a zero."""
        change = self.gauge.worse * (score - (self.expected.level if since is None else since))
        return None if self.gauge.linear else 100 * float(np.expm1(change))


def trials_of(bisection: Bisection) -> Trials:
    """The history is scored on just the series that the runs have, so a job may run fewer to save time."""
    measured = _measured(bisection)
    candidates = bisection.runs.filter(id__in=measured).select_related("configuration").order_by("id")
    runs = _of_one_setup(bisection, list(candidates))
    sought = sought_series(bisection)
    values = np.array([[measured[run.id].get(name, np.nan) for run in runs] for name in sought])
    rows = [row for row in range(len(sought)) if not runs or not np.isnan(values[row]).all()]
    history = History.unpacked(bisection.history).rows(rows)
    gauge = gauge_of(history.before, history.after, values[rows], Rule(bisection.better).worse)
    least_loss = max(bisection.min_effect_pct / 100, LEAST_LOSS)
    return Trials(
        runs=runs,
        places=[place_in(bisection, run.commit) for run in runs],
        scores=gauge.scores(values[rows]).tolist(),
        gauge=gauge,
        expected=expectation(gauge.scores(history.before), gauge.scores(history.after), least_loss),
    )


def _measured(bisection: Bisection) -> dict[int, dict[SeriesName, float]]:
    sought = set(sought_series(bisection))
    found = Measurement.objects.filter(
        run__bisection=bisection,
        run__excluded=False,
        series__metric__name=bisection.metric,
        series__workload__in={name.workload for name in sought},
    )
    measured: dict[int, dict[SeriesName, float]] = {}
    for run, workload, level, value in found.values_list(
        "run", "series__workload", "series__concurrency", "value"
    ):
        if (name := SeriesName(workload, level, bisection.metric)) in sought:
            measured.setdefault(run, {})[name] = value
    return measured


def _of_one_setup(bisection: Bisection, runs: Sequence[Run]) -> list[Run]:
    """An upload may hold several configurations. Only that whose tags are nearest to the loss's counts."""

    def distance(run: Run) -> int:
        return len(bisection.tags.items() - run.configuration.tags.items())

    nearest: dict[tuple[int, str], list[Run]] = {}
    for run in runs:
        if place_among(bisection.all_commits, run.commit) is not None:
            nearest.setdefault((run.upload_id, run.commit), []).append(run)
    chosen = [min(of_upload, key=distance) for of_upload in nearest.values()]
    track = min(chosen, key=distance).track_id if chosen else None
    return [run for run in chosen if run.track_id == track]
