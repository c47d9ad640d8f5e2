"""The commits that a bisection tried, in their order, with what each run measured."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from apps.alerts.bisection.trials import Trials
from apps.analysis.text.wording import counted, listed, number, percent, place, short_commit
from apps.dashboard.charts.model import (
    Axis,
    Band,
    Callout,
    Figure,
    Line,
    Look,
    Plot,
    Point,
    Scale,
    Sheet,
    Stroke,
    Table,
    joined,
    which_way,
)
from apps.results.models import Bisection
from apps.stats.bisection.search import Ending

# A band holds about 95% of a level's runs.
BAND_SIGMAS = 2
_FAST = Look("before the cause", "accent", bare=True)
_SLOW = Look("with the cause", "bad", marker=1, bare=True)
_UNSORTED = Look("run", "accent", bare=True)


def bisection_sheet(bisection: Bisection, trials: Trials) -> Sheet:
    if not trials.runs:
        return Sheet([])
    names = [short_commit(commit) for commit in bisection.all_commits]
    culprit = bisection.likeliest[0][0] if bisection.ending == Ending.FOUND else None
    points = defaultdict(list)
    for run, at, score in zip(trials.runs, trials.places, trials.scores, strict=True):
        look = _UNSORTED if culprit is None else _SLOW if at >= culprit else _FAST
        point = Point(at, _height(trials, score), f"commit {names[at]}", _text(trials, score), run=run.id)
        points[look].append(point)
    plot = Plot(
        title="Commits tried",
        subtitle=joined(
            _measured(bisection), which_way(bisection.better), "the band is the old level's noise"
        ),
        x=Axis("commits after the good one", Scale.ORDER),
        y=Axis(bisection.metric, Scale.LINEAR) if trials.gauge.linear else Axis("change", Scale.PERCENT),
        lines=[
            Line(look, sorted(points[look], key=lambda p: p.x), Stroke.DOTS)
            for look in (_UNSORTED, _FAST, _SLOW)
            if look in points
        ],
        bands=[_old_level(trials)],
        callouts=[] if culprit is None else [Callout(culprit, names[culprit], "bad")],
        remarks=[bisection.summary],
    )
    return Sheet([Figure(plot, _table(bisection, trials, names))])


def bisection_rows(bisection: Bisection, trials: Trials) -> Iterator[list[object]]:
    yield ["run", "place", "commit", bisection.metric if trials.gauge.linear else "change_pct"]
    for run, at, score in zip(trials.runs, trials.places, trials.scores, strict=True):
        yield [run.id, at, bisection.all_commits[at], _height(trials, score)]


def _height(trials: Trials, score: float) -> float:
    change = trials.change_pct(score)
    return trials.gauge.value(score) if change is None else change


def _text(trials: Trials, score: float) -> str:
    return (number if trials.gauge.linear else percent)(_height(trials, score))


def _measured(bisection: Bisection) -> str:
    (workload, level), *others = bisection.points
    if not others:
        return place(workload, bisection.metric, level)
    return f"{bisection.metric} of {listed(dict.fromkeys(name for name, _ in bisection.points))}"


def _old_level(trials: Trials) -> Band:
    level, reach = trials.expected.level, BAND_SIGMAS * trials.expected.noise
    low, high = sorted(_height(trials, level + side) for side in (-reach, reach))
    return Band(min(trials.places), max(trials.places), _height(trials, level), low, high)


def _table(bisection: Bisection, trials: Trials, names: Sequence[str]) -> Table:
    scores: dict[int, list[float]] = {at: [] for at in bisection.skipped}
    for at, score in zip(trials.places, trials.scores, strict=True):
        scores.setdefault(at, []).append(score)
    rows = [
        [
            names[at],
            str(at),
            *([counted(len(own), "run"), _text(trials, fmean(own))] if own else ["skipped", ""]),
        ]
        for at, own in sorted(scores.items())
    ]
    return Table(["commit", "place", "tried", "mean"], rows)
