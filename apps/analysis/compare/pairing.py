"""Makes a pair of two sides' statistics: what changed, what may have caused it, and what to beware of."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, repeat

from apps.analysis.answers.pair import (
    BriefPair,
    MetricSummary,
    Pair,
    PairPoint,
    PairSide,
    PairWorkload,
    WorstPoint,
)
from apps.analysis.compare import causes
from apps.analysis.compare.pools import Spread, Spreads
from apps.analysis.compare.stalls import Stall, stall_notices
from apps.analysis.inventory import Inventory
from apps.analysis.text.basis import Basis
from apps.analysis.text.reports import MAX_ROWS
from apps.analysis.text.sentences import extreme_point, pair_sentence
from apps.analysis.text.settings import with_settings
from apps.analysis.text.wording import counted, listed, place
from apps.inputs.notices import Notice
from apps.results.models import Metric
from apps.results.tags import Tags, changed, ordered
from apps.stats.comparison import Outcome, PointResult, Ranking, SweepResult
from apps.stats.scalability import Bottleneck, ScalabilityFit, bottleneck, fit_each
from apps.stats.verdicts import OBVIOUS, Verdict

# Only this many workloads of a pair, the worst first, get fits: no report names more.
MAX_FITTED = 25

_NO_SPREAD = (None, None, None)
_FINDINGS = {
    (Verdict.REGRESSION, Bottleneck.PER_QUERY): "slower per query",
    (Verdict.REGRESSION, Bottleneck.CONTENTION): "more contention",
    (Verdict.REGRESSION, Bottleneck.BOTH): "slower per query, and more contention",
    (Verdict.IMPROVEMENT, Bottleneck.PER_QUERY): "faster per query",
    (Verdict.IMPROVEMENT, Bottleneck.CONTENTION): "less contention",
    (Verdict.IMPROVEMENT, Bottleneck.BOTH): "faster per query, and less contention",
}


@dataclass(frozen=True)
class Side:
    tags: Tags
    # Newest first. `commit` and `facts` are those of the newest.
    runs: Sequence[int] = ()
    commit: str = ""
    facts: Tags = field(default_factory=dict)
    # A stored judgement has none.
    spreads: Spreads | None = None
    # Those of the runs before the newest, where they count too.
    earlier_commits: Sequence[str] = ()
    stalls: Sequence[Stall] = ()
    # Of a candidate that has been judged.
    basis: Basis = field(default_factory=Basis)

    @property
    def commits(self) -> list[str]:
        return [self.commit, *self.earlier_commits]


@dataclass(frozen=True)
class Compared:
    """Two sides with their verdicts, to be spelled out as far as an answer needs."""

    inventory: Inventory
    # Reads the figures, if need be.
    rank: Callable[[], Ranking]
    baseline: Side
    candidate: Side
    asked: Collection[str] = ()
    # The `brief_outcome`, where that was kept. With it, a report needs no ranking.
    kept: Outcome | None = None
    # They go before the pair's own warnings.
    notices: Sequence[Notice] = ()

    @cached_property
    def ranking(self) -> Ranking:
        return self.rank()

    def whole(self) -> Pair:
        return self._pair(self.ranking.outcome(range(len(self.ranking.names))))

    @cached_property
    def brief(self) -> Pair:
        """With the workloads that its sentence and its reports speak of."""
        return self._pair(self.kept or brief_outcome(self.ranking))

    def showing(self, numbers: Sequence[int]) -> Pair:
        """With these sweeps of the ranking as its workloads, in this order."""
        known = {(one.workload, one.metric): one for one in self.brief.workloads}
        workloads = [
            known.get((sweep.workload, sweep.metric))
            or _workload(sweep, self.inventory.metrics[sweep.metric], self.baseline, self.candidate)
            for sweep in self.ranking.sweeps(numbers)
        ]
        return BriefPair(**vars(self.brief) | {"workloads": workloads, "compared": self.brief.size})

    def _pair(self, outcome: Outcome) -> Pair:
        pair = build_pair(self.inventory, outcome, self.baseline, self.candidate, self.asked)
        return replace(pair, warnings=[*self.notices, *pair.warnings])


def brief_outcome(ranking: Ranking) -> Outcome:
    """It gives the same sentence and reports as the whole."""
    return ranking.outcome(ranking.notable(MAX_ROWS, MAX_FITTED))


def build_pair(
    inventory: Inventory, outcome: Outcome, baseline: Side, candidate: Side, asked: Collection[str] = ()
) -> Pair:
    """`asked` names the tags that the comparison is about. No values are read."""
    sweeps = sorted(outcome.sweeps, key=lambda sweep: sweep.rank)
    worst = [_workload(sweep, inventory.metrics[sweep.metric], baseline, candidate) for sweep in sweeps]
    worst = _with_scalability(worst, inventory.metrics)
    old, new, commits = baseline.tags, candidate.tags, (baseline.commits, candidate.commits)
    differences, summary = changed(old, new), _summary(outcome)
    facts = causes.unexplained_facts(baseline.facts, candidate.facts, differences)
    verdict = outcome.verdict or Verdict.INCONCLUSIVE
    runs = _runs_to_settle(worst) if verdict == Verdict.INCONCLUSIVE else None
    sentence = pair_sentence(with_settings(differences, facts), worst, summary, outcome.counts, runs)
    pair = Pair(
        baseline=PairSide(ordered(old), list(baseline.runs), baseline.commit),
        candidate=PairSide(ordered(new), list(candidate.runs), candidate.commit),
        changed=differences,
        facts_changed=facts,
        confounders=causes.confounders(old, new, asked, commits),
        next_run=causes.next_run(old, new, asked, inventory.is_measured, commits),
        verdict=verdict,
        sentence=" ".join([sentence, *(candidate.basis.sentences(worst) if worst else ())]),
        worst=_worst(worst[0]) if verdict == Verdict.REGRESSION else None,
        runs_to_settle=runs,
        summary=summary,
        workloads=sorted(worst, key=lambda one: (one.workload, one.metric)),
        warnings=[
            *stall_notices(baseline.stalls, candidate.stalls),
            *_left_out(outcome),
            *_doubts(outcome, inventory.metrics),
        ],
    )
    is_whole = len(sweeps) == outcome.counts.sweeps
    return pair if is_whole else BriefPair(**vars(pair), compared=outcome.counts.sweeps)


def _workload(sweep: SweepResult, metric: Metric, baseline: Side, candidate: Side) -> PairWorkload:
    keys = [(sweep.workload, sweep.metric, point.concurrency) for point in sweep.points]
    old, new = (side.spreads.of(keys) if side.spreads else repeat(None) for side in (baseline, candidate))
    return PairWorkload(
        workload=sweep.workload,
        metric=sweep.metric,
        unit=metric.unit,
        better=metric.better or None,
        change_pct=sweep.estimate.change_pct,
        interval_pct=sweep.estimate.interval_pct,
        verdict=sweep.verdict,
        noise=sweep.noise,
        points=list(map(_point, sweep.points, old, new)),
        runs_to_settle=sweep.runs_needed,
        scalability=None,
    )


def _point(point: PointResult, old: Spread | None, new: Spread | None) -> PairPoint:
    (old_stddev, old_n, old_run), (new_stddev, new_n, new_run) = old or _NO_SPREAD, new or _NO_SPREAD
    return PairPoint(
        concurrency=point.concurrency,
        baseline=point.baseline,
        candidate=point.candidate,
        change_pct=point.estimate.change_pct,
        interval_pct=point.estimate.interval_pct,
        verdict=point.verdict,
        baseline_stddev=old_stddev,
        candidate_stddev=new_stddev,
        baseline_n=old_n,
        candidate_n=new_n,
        baseline_run=old_run,
        candidate_run=new_run,
    )


def _with_scalability(worst: Sequence[PairWorkload], metrics: Mapping[str, Metric]) -> list[PairWorkload]:
    called = (Verdict.REGRESSION, Verdict.IMPROVEMENT)
    rates = (at for at, one in enumerate(worst) if one.better == "higher" and one.verdict in called)
    places = list(islice(rates, MAX_FITTED))
    curves = [[point for point in worst[at].points if point.concurrency] for at in places]
    levels = [[point.concurrency or 0 for point in curve] for curve in curves]
    old = fit_each([(at, [p.baseline for p in curve]) for at, curve in zip(levels, curves, strict=True)])
    new = fit_each([(at, [p.candidate for p in curve]) for at, curve in zip(levels, curves, strict=True)])
    found = list(worst)
    for at, clients, before, after in zip(places, levels, old, new, strict=True):
        finding = _scalability(worst[at], metrics[worst[at].metric], clients, before, after)
        found[at] = replace(worst[at], scalability=finding)
    return found


def _scalability(
    sweep: PairWorkload,
    metric: Metric,
    levels: Sequence[int],
    old: ScalabilityFit | None,
    new: ScalabilityFit | None,
) -> str | None:
    if not (old and new):
        return None
    worse, better = (old, new) if sweep.verdict == Verdict.IMPROVEMENT else (new, old)
    found = bottleneck(better, worse, levels, math.log1p(metric.min_effect_pct / 100))
    return _FINDINGS[sweep.verdict, found] if found else None


def _summary(outcome: Outcome) -> list[MetricSummary]:
    one_sided = Counter(key.metric for key in (*outcome.only_baseline, *outcome.only_candidate))
    return [
        MetricSummary(
            metric=one.metric,
            change_pct=one.estimate.change_pct,
            interval_pct=one.estimate.interval_pct,
            points=one.points,
            points_worse=one.points_worse,
            points_left_out=one_sided[one.metric] + one.points_without_ratio,
        )
        for one in outcome.summary
    ]


def _worst(leader: PairWorkload) -> WorstPoint:
    point = extreme_point(leader)
    return WorstPoint(leader.workload, leader.metric, point.concurrency, point.change_pct)


def _runs_to_settle(worst: Sequence[PairWorkload]) -> int | None:
    """For the workload that moved most."""
    return next((one.runs_to_settle for one in worst if one.runs_to_settle), None)


def _left_out(outcome: Outcome) -> Iterator[Notice]:
    for code, keys, why in (
        ("only_in_baseline", outcome.only_baseline, "that only the baseline has"),
        ("only_in_candidate", outcome.only_candidate, "that only the candidate has"),
        ("zero_baseline", outcome.from_zero, "whose baseline is zero"),
    ):
        if keys:
            places = listed(place(*key) for key in keys)
            yield Notice(code, f"The percentages leave out {counted(len(keys), 'point')} {why}: {places}.")


def _doubts(outcome: Outcome, metrics: Mapping[str, Metric]) -> Iterator[Notice]:
    if unsure := [one.metric for one in outcome.summary if one.noise_unknown]:
        yield Notice(
            "noise_unknown",
            f"The noise of {listed(unsure)} is unknown, so only a change of {OBVIOUS:.0%} or more is called. "
            "Upload repeats, or more runs, to get an interval.",
        )
    if undirected := [one.metric for one in outcome.summary if not metrics[one.metric].better]:
        yield Notice(
            "direction_unknown",
            f"It is not known whether {listed(undirected)} should be high or low. "
            "Set that in the project's settings to get a verdict.",
        )
