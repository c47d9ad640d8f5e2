"""One series along a configuration's line, with its changes and what came with them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from apps import sql
from apps.analysis.answers.history import (
    History,
    HistoryChange,
    HistoryNote,
    HistoryPoint,
    HistorySeries,
    HistoryStretch,
)
from apps.analysis.compare.causes import unexplained_facts
from apps.analysis.inventory import Inventory, unmatched
from apps.analysis.lines import line_among
from apps.analysis.queries import HistoryQuery
from apps.analysis.text.sentences import change_sentence
from apps.analysis.text.settings import other_facts, with_settings
from apps.analysis.text.wording import place, short_commit
from apps.detection.order import Position
from apps.inputs.errors import InputError
from apps.inputs.notices import Notice
from apps.projects.models import MAIN, Project
from apps.results.models import Note, Run, runs_from
from apps.results.series_points import SeriesPoint, latest_points
from apps.results.spans import LayoutSpan, layout_spans
from apps.results.tags import changed, matches
from apps.stats.changes import ChangePoint, change_points
from apps.stats.comparison import estimate
from apps.stats.samples import Rule, SeriesKey
from apps.stats.stretches import noise_band, snapped
from apps.stats.verdicts import Verdict

# Runs read beyond each end of a page, so that a change near its edge is found as it would be mid-page.
CONTEXT = 50


@dataclass(frozen=True)
class _Subject:
    configuration: LayoutSpan
    # All those of its branches.
    spans: list[LayoutSpan]
    series_id: int
    key: SeriesKey
    branches: Collection[str] | None
    # How many of the configuration's series the query matches.
    matches: int


class _End(NamedTuple):
    """A run on one side of a change."""

    id: int
    commit: str
    facts: dict[str, str]
    tags: dict[str, str]


_ENDS = """
    SELECT r.id, r."commit", r.facts, c.tags
    FROM results_run r JOIN results_configuration c ON c.id = r.configuration_id WHERE r.id IN %(runs)s
"""


def history(project: Project, query: HistoryQuery) -> History:
    """The latest `limit` points before the cursor, for the matching configuration that ran last."""
    inventory = Inventory(project)
    subject = _subject(inventory, query)
    if subject is None:
        asked = {"workload": query.workload, "metric": query.metric, "concurrency": query.concurrency}
        return History(None, [], [], [], [], None, [unmatched("result", {**query.tag, **asked})])
    rows, page = _read(project, subject, query)
    key, metric = subject.key, inventory.metrics[subject.key.metric]
    rule = inventory.rules[key.metric]
    cuts = _cuts(rows, rule)
    shown = rows[page.start : page.stop]
    return History(
        series=HistorySeries(subject.configuration.tags, *key, metric.unit, metric.better or None),
        points=[HistoryPoint(row.run, row.started_at, row.value, row.commit) for row in shown],
        stretches=list(_stretches(rows, cuts, page)),
        changes=_changes(rows, [cut for cut in cuts if cut.index in page], key.metric, rule),
        notes=_notes([row.run for row in shown if row.has_notes]),
        older=shown[0].run if page.start else None,
        warnings=[_several(subject)] if subject.matches > 1 else [],
    )


def _subject(inventory: Inventory, query: HistoryQuery) -> _Subject | None:
    series = inventory.series(query.workload, query.metrics)
    series = {id_: key for id_, key in series.items() if query.concurrency in (None, key.concurrency)}
    project, history = inventory.project, inventory.project.history_of(query.branch or MAIN)
    named = [query.branch or MAIN] if history is None else project.branches_of(history)
    for branches in (named,) if query.branch else (named, None):
        spans = layout_spans(project.id, branches)
        holding = [
            (span, ids)
            for span in spans
            if matches(span.tags, query.tag) and (ids := series.keys() & span.series_ids.tolist())
        ]
        if holding:
            last = max((span for span, _ in holding), key=lambda span: span.latest)
            held = {id_ for span, ids in holding if span.id == last.id for id_ in ids}
            chosen = min(held, key=lambda id_: _preference(series[id_]))
            plain = query.workload and query.metric and series[chosen].concurrency is None
            return _Subject(last, spans, chosen, series[chosen], branches, 1 if plain else len(held))
    return None


def _preference(key: SeriesKey) -> tuple[str, str, float]:
    """Where the query names no concurrency: the series that has none, else the busiest."""
    return key.workload, key.metric, -np.inf if key.concurrency is None else -key.concurrency


def _several(subject: _Subject) -> Notice:
    return Notice(
        "several_series",
        f"{subject.matches:,} series match; this is {place(*subject.key)}. "
        "Give workload, metric and concurrency to choose another.",
    )


def _read(project: Project, subject: _Subject, query: HistoryQuery) -> tuple[list[SeriesPoint], range]:
    """The page with its context, oldest first, and the places of the page itself."""
    configuration = subject.configuration
    cursor, horizon = _bounds(project, configuration, query.cursor)
    depth = query.limit + CONTEXT * (2 if cursor else 1)
    line, segments = line_among(subject.spans, configuration, horizon), []
    rows: list[SeriesPoint] = []
    # Most configurations of a line have a value, so the first reading mostly has enough.
    for more in (depth, None):
        if len(rows) < depth and (further := list(islice(line, more))):
            segments += further
            rows = latest_points(subject.series_id, segments, subject.spans, depth, subject.branches)
    end = sum(row[:2] < cursor for row in rows) if cursor else len(rows)
    return rows, range(max(end - query.limit, 0), end)


def _bounds(
    project: Project, configuration: LayoutSpan, run_id: int | None
) -> tuple[Position | None, Position | None]:
    """Where an older page ends, and where its context does."""
    if run_id is None:
        return None, None
    run = Run.objects.filter(project=project, id=run_id).first()
    if run is None:
        raise InputError(f"cursor: this project has no run {run_id}. Start again without a cursor.")
    later = Run.objects.filter(runs_from(Position.of(run)), track_id=configuration.track_id)
    horizon = later.order_by("place", "id")[CONTEXT:].values_list("place", "id").first()
    return Position.of(run), Position(*horizon) if horizon else None


def _notes(run_ids: Sequence[int]) -> list[HistoryNote]:
    if not run_ids:
        return []
    notes = Note.objects.filter(run_id__in=run_ids).order_by("id")
    return [HistoryNote(*note) for note in notes.values_list("run_id", "author", "text")]


def _cuts(rows: Sequence[SeriesPoint], rule: Rule) -> list[ChangePoint]:
    if not rows:
        return []
    values = np.array([row.value for row in rows])
    moves = {at for at, (old, new) in enumerate(pairwise(rows), 1) if old.configuration != new.configuration}
    return snapped(values, change_points(values, rule.min_effect_pct), moves)


def _stretches(
    rows: Sequence[SeriesPoint], cuts: Sequence[ChangePoint], page: range
) -> Iterator[HistoryStretch]:
    for start, end in pairwise([0, *(cut.index for cut in cuts), len(rows)]):
        if shown := rows[max(start, page.start) : min(end, page.stop)]:
            band = noise_band(np.array([row.value for row in rows[start:end]]))
            yield HistoryStretch(shown[0].run, shown[-1].run, *band)


def _changes(
    rows: Sequence[SeriesPoint], cuts: Sequence[ChangePoint], metric: str, rule: Rule
) -> list[HistoryChange]:
    if not cuts:
        return []
    ends = [(rows[cut.index - 1].run, rows[cut.index].run) for cut in cuts]
    runs = {end.id: end for end in sql.select(_End, _ENDS, runs=[run for end in ends for run in end])}
    return [
        _change(cut, runs[old], runs[new], metric, rule) for cut, (old, new) in zip(cuts, ends, strict=True)
    ]


def _change(cut: ChangePoint, old: _End, new: _End, metric: str, rule: Rule) -> HistoryChange:
    tags = changed(old.tags, new.tags)
    facts = unexplained_facts(old.facts, new.facts, tags)
    commits = (old.commit, new.commit) if old.commit and new.commit and old.commit != new.commit else None
    change_pct = estimate([(cut.before, cut.after)]).change_pct
    worse = (cut.after - cut.before) * rule.worse
    verdict = Verdict.REGRESSION if worse > 0 else Verdict.IMPROVEMENT if worse else Verdict.INCONCLUSIVE
    causes = (
        with_settings(tags, facts)
        | other_facts(facts)
        | ({"commit": (short_commit(old.commit), short_commit(new.commit))} if commits else {})
    )
    sentence = change_sentence(metric, cut.before, cut.after, change_pct, causes)
    return HistoryChange(new.id, change_pct, verdict, tags, facts, commits, sentence)
