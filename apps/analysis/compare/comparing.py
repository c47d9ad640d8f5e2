"""Compares the configurations, runs, commits or branches that a query names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from apps.analysis.answers.pair import PairList
from apps.analysis.compare.judged_pairs import as_judged
from apps.analysis.compare.pairing import Compared, Side
from apps.analysis.compare.pools import Pool, Pooler, RunsBehind, Spreads
from apps.analysis.compare.rounds import judged
from apps.analysis.compare.selection import Selector, nearest, without
from apps.analysis.compare.stalls import stalls_of
from apps.analysis.inventory import Inventory, unmatched
from apps.analysis.queries import DEFAULT_LAST, CompareQuery
from apps.detection.order import Segment
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.results.spans import Span
from apps.results.values import run_values
from apps.stats.comparison import Ranking, narrowed
from apps.stats.samples import SeriesKey
from apps.stats.verdicts import REGRESSION, Verdict

# Each pair is a screen of charts; more than this is a query that was meant to be narrower.
MAX_PAIRS = 100

_NOTHING_ASKED = Notice(
    "nothing_asked", "Say what to compare, as in baseline.kernel=6.1 and candidate.kernel=6.2."
)
_SAME_RUNS = Notice("same_runs", "Both sides select the same runs, which are compared with themselves.")
_NOTHING_ELSE = Notice("no_match", "There is nothing else to compare with. Name both sides, or upload more.")


@dataclass(frozen=True)
class Comparison:
    # Worst verdict first.
    pairs: list[Compared]
    warnings: list[Notice]


def compare(project: Project, query: CompareQuery) -> PairList:
    """Pair each candidate configuration with the baseline that differs from it least.

    A side that is not given stands for everything else. Every series is judged, and `workload` and `metric`
    only choose which are shown, so that they change no verdict.
    """
    comparison = comparison_of(Inventory.of(project, query.study), query)
    return PairList([one.whole() for one in comparison.pairs], comparison.warnings)


def comparison_of(inventory: Inventory, query: CompareQuery) -> Comparison:
    project = inventory.project
    sides = _Sides(
        *(Selector.read(project, side, getattr(query, side)) for side in ("baseline", "candidate"))
    )
    if sides.old.is_empty and sides.new.is_empty:
        return Comparison([], [_NOTHING_ASKED])
    baselines, candidates = sides.old.spans(inventory, query.tag), sides.new.spans(inventory, query.tag)
    if warnings := [
        unmatched(f"run for the {side}", query.tag | getattr(query, side))
        for side, spans in (("baseline", baselines), ("candidate", candidates))
        if not spans
    ]:
        return Comparison([], warnings)
    series = inventory.series(None, None)
    if not (shown := {key for key in series.values() if query.selects(key)}):
        return Comparison([], [unmatched("result", {"workload": query.workload, "metric": query.metric})])
    baselines, candidates = sides.apart(baselines, candidates)
    couples = sides.couples(baselines, candidates[-MAX_PAIRS:], project.moving_tags)
    pooler = Pooler(inventory, series, query.last)
    pairs = [pair for batch in pooler.batches(couples) for pair in sides.pairs(pooler, batch, query, shown)]
    pairs.sort(key=_worst_first)
    return Comparison(pairs, _warnings(pairs, len(candidates)))


def _worst_first(pair: Compared) -> tuple[int, float]:
    """By verdict, and regressions by their worst point."""
    ranking = pair.ranking
    verdict = int(ranking.verdicts.min(initial=len(Verdict)))
    return verdict, -float(ranking.reach[ranking.worst_first[0]]) if verdict == REGRESSION else 0


@dataclass(frozen=True)
class _Sides:
    old: Selector
    new: Selector

    def apart(self, baselines: list[Span], candidates: list[Span]) -> tuple[list[Span], list[Span]]:
        """An empty side leaves out the configurations that the other's tags select."""
        if self.old.is_empty and self.new.is_plain:
            return without(baselines, candidates), candidates
        if self.new.is_empty and self.old.is_plain:
            return baselines, without(candidates, baselines)
        return baselines, candidates

    def couples(
        self, baselines: Sequence[Span], candidates: Sequence[Span], moving: Collection[str]
    ) -> list[tuple[Span, Span]]:
        """A candidate is set against its own runs only where both sides name it and nothing else will do."""
        both_named = not (self.old.is_empty or self.new.is_empty)
        return [
            (nearest(candidate, choices, moving), candidate)
            for candidate in candidates
            if (
                choices := [baseline for baseline in baselines if self._distinct(baseline, candidate)]
                or (baselines if both_named else ())
            )
        ]

    def pairs(
        self, pooler: Pooler, couples: Sequence[tuple[Span, Span]], query: CompareQuery, shown: set[SeriesKey]
    ) -> Iterator[Compared]:
        segments = [self._segments(*couple) for couple in couples]
        old_pools = _read(pooler, self.old, [old for old, _ in segments])
        new_pools = _read(pooler, self.new, [new for _, new in segments])
        inventory, asked = pooler.inventory, self.old.asked | self.new.asked
        found = [judged(inventory.rules, *pools) for pools in zip(old_pools, new_pools, strict=True)]
        runs = RunsBehind(pool for one in found for pool in (one.baseline, one.candidate))
        for (old, new), one in zip(couples, found, strict=True):
            baseline = _side(old, one.baseline.only(shown), runs)
            candidate = _side(new, one.candidate.only(shown), runs)
            if baseline.runs or candidate.runs:
                behind = runs.of(one.baseline), runs.of(one.candidate)
                fixed = self.old.is_dated or query.last != DEFAULT_LAST
                whole, basis = as_judged(inventory, one.assessment, *behind, only_these=fixed)
                rank = partial(Ranking, narrowed(whole, query.workload, query.metrics), inventory.rules)
                yield Compared(inventory, rank, baseline, replace(candidate, basis=basis), asked)

    def _distinct(self, baseline: Span, candidate: Span) -> bool:
        """Whether the sides can be given different runs, or were plainly meant to have the same."""
        if baseline.id != candidate.id or self.old == self.new:
            return True
        if self.old.is_plain and self.new.is_dated:
            return baseline.first < candidate.first
        if self.old.is_dated and self.new.is_plain:
            return baseline.latest < candidate.latest
        return baseline != candidate

    def _segments(self, baseline: Span, candidate: Span) -> tuple[Segment, Segment]:
        """Certain runs are set against what their own configuration did before them, or after."""
        old, new = (Segment(span.id, span.latest.after, span.first) for span in (baseline, candidate))
        if baseline.id == candidate.id and self._distinct(baseline, candidate):
            if self.old.is_plain and self.new.is_dated:
                return replace(old, before=candidate.first), new
            if self.old.is_dated and self.new.is_plain:
                return old, replace(new, since=baseline.latest.after)
        return old, new


def _read(pooler: Pooler, selector: Selector, segments: Sequence[Segment]) -> list[Pool]:
    distinct = list(dict.fromkeys(segments))
    pools = pooler.on_main(distinct) if selector.is_plain else _chosen(pooler, selector, distinct)
    of_segment = dict(zip(distinct, pools, strict=True))
    return [of_segment[segment] for segment in segments]


def _chosen(pooler: Pooler, selector: Selector, segments: Sequence[Segment]) -> list[Pool]:
    """A few chosen runs say little of the noise, so they borrow their configuration's history."""
    if selector.run:
        pools = [pooler.pool(values) for values in run_values([selector.run] * len(segments))]
    else:
        pools = pooler.read(segments, [selector.branch] if selector.branch else None, selector.commit)
    histories = pooler.on_main([replace(segment, since=None) for segment in segments])
    return [pool.with_past(history) for pool, history in zip(pools, histories, strict=True)]


def _side(span: Span, pool: Pool, runs: RunsBehind) -> Side:
    if not (behind := runs.of(pool)):
        return Side(span.tags)
    newest, earlier = behind[0], [run.commit for run in behind[1:]]
    ids = [run.id for run in behind]
    return Side(span.tags, ids, newest.commit, newest.facts, Spreads(pool), earlier, stalls_of(behind))


def _warnings(pairs: Sequence[Compared], candidates: int) -> list[Notice]:
    warnings = [] if pairs else [_NOTHING_ELSE]
    if any(pair.baseline.runs and pair.baseline.runs == pair.candidate.runs for pair in pairs):
        warnings.append(_SAME_RUNS)
    if candidates > MAX_PAIRS:
        message = (
            f"Only the newest {MAX_PAIRS} of {candidates:,} candidates are compared. Narrow them by a tag."
        )
        warnings.append(Notice("too_many_pairs", message))
    return warnings
