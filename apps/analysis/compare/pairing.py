"""Makes a pair of two sides' statistics: what changed, what may have caused it, and what to beware of."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from apps.analysis.answers.pair import MetricSummary, Pair, PairPoint, PairSide, PairWorkload, WorstPoint
from apps.analysis.answers.sweep import SweepPoint
from apps.analysis.compare import causes
from apps.analysis.inventory import Inventory
from apps.analysis.text.sentences import extreme_point, pair_sentence, worst_first
from apps.analysis.text.wording import counted, listed, place
from apps.inputs.notices import Notice
from apps.results.models import Metric
from apps.results.tags import Tags, changed, ordered
from apps.stats.comparison import Outcome, PointResult, SweepResult
from apps.stats.noise import Noise
from apps.stats.samples import SeriesKey
from apps.stats.scalability import Bottleneck, bottleneck, fit_scalability
from apps.stats.verdicts import OBVIOUS, Verdict

# Two fits take a millisecond, so only this many workloads of a pair, the worst first, get them.
MAX_FITTED = 25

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
    # Where given, each point's spread and latest run.
    points: Mapping[SeriesKey, SweepPoint] = field(default_factory=dict)


def build_pair(
    inventory: Inventory, outcome: Outcome, baseline: Side, candidate: Side, asked: Collection[str] = ()
) -> Pair:
    """`asked` names the tags that the comparison is about. No values are read."""
    sweeps = sorted(outcome.sweeps, key=lambda sweep: (sweep.workload, sweep.metric))
    workloads = [_workload(sweep, inventory.metrics[sweep.metric], baseline, candidate) for sweep in sweeps]
    workloads = _with_scalability(workloads, inventory.metrics)
    differences, summary = changed(baseline.tags, candidate.tags), _summary(outcome)
    verdict = outcome.verdict or Verdict.INCONCLUSIVE
    runs = _runs_to_settle(workloads) if verdict == Verdict.INCONCLUSIVE else None
    return Pair(
        baseline=PairSide(ordered(baseline.tags), list(baseline.runs), baseline.commit),
        candidate=PairSide(ordered(candidate.tags), list(candidate.runs), candidate.commit),
        changed=differences,
        facts_changed=causes.unexplained_facts(baseline.facts, candidate.facts, differences),
        confounders=causes.confounders(baseline.tags, candidate.tags, asked),
        next_run=causes.next_run(baseline.tags, candidate.tags, asked, inventory.is_measured),
        verdict=verdict,
        sentence=pair_sentence(differences, workloads, summary, runs),
        worst=_worst(workloads) if verdict == Verdict.REGRESSION else None,
        runs_to_settle=runs,
        summary=summary,
        workloads=workloads,
        warnings=[*_left_out(outcome), *_doubts(workloads)],
    )


def _workload(sweep: SweepResult, metric: Metric, baseline: Side, candidate: Side) -> PairWorkload:
    keys = (SeriesKey(sweep.workload, sweep.metric, point.concurrency) for point in sweep.points)
    return PairWorkload(
        workload=sweep.workload,
        metric=sweep.metric,
        unit=metric.unit,
        better=metric.better or None,
        change_pct=sweep.estimate.change_pct,
        interval_pct=sweep.estimate.interval_pct,
        verdict=sweep.verdict,
        noise=sweep.noise,
        points=[
            _point(point, baseline.points.get(key), candidate.points.get(key))
            for key, point in zip(keys, sweep.points, strict=True)
        ],
        runs_to_settle=sweep.runs_needed,
        scalability=None,
    )


def _point(point: PointResult, old: SweepPoint | None, new: SweepPoint | None) -> PairPoint:
    return PairPoint(
        concurrency=point.concurrency,
        baseline=point.baseline,
        candidate=point.candidate,
        change_pct=point.estimate.change_pct,
        interval_pct=point.estimate.interval_pct,
        verdict=point.verdict,
        baseline_stddev=old.stddev if old else None,
        candidate_stddev=new.stddev if new else None,
        baseline_n=old.n if old else None,
        candidate_n=new.n if new else None,
        baseline_run=old.run if old else None,
        candidate_run=new.run if new else None,
    )


def _with_scalability(workloads: Sequence[PairWorkload], metrics: Mapping[str, Metric]) -> list[PairWorkload]:
    called = (Verdict.REGRESSION, Verdict.IMPROVEMENT)
    rates = worst_first(one for one in workloads if one.better == "higher" and one.verdict in called)
    found = {(one.workload, one.metric): _scalability(one, metrics[one.metric]) for one in rates[:MAX_FITTED]}
    return [replace(one, scalability=found.get((one.workload, one.metric))) for one in workloads]


def _scalability(sweep: PairWorkload, metric: Metric) -> str | None:
    points = [point for point in sweep.points if point.concurrency]
    levels = [point.concurrency or 0 for point in points]
    old = fit_scalability(levels, [point.baseline for point in points])
    new = fit_scalability(levels, [point.candidate for point in points])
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


def _worst(workloads: Sequence[PairWorkload]) -> WorstPoint:
    leader = worst_first(workloads)[0]
    point = extreme_point(leader)
    return WorstPoint(leader.workload, leader.metric, point.concurrency, point.change_pct)


def _runs_to_settle(workloads: Sequence[PairWorkload]) -> int | None:
    """For the workload that moved most."""
    return next((one.runs_to_settle for one in worst_first(workloads) if one.runs_to_settle), None)


def _left_out(outcome: Outcome) -> Iterator[Notice]:
    from_zero = [
        SeriesKey(sweep.workload, sweep.metric, point.concurrency)
        for sweep in outcome.sweeps
        for point in sweep.points
        if point.baseline == 0 and point.candidate != 0
    ]
    for code, keys, why in (
        ("only_in_baseline", outcome.only_baseline, "that only the baseline has"),
        ("only_in_candidate", outcome.only_candidate, "that only the candidate has"),
        ("zero_baseline", from_zero, "whose baseline is zero"),
    ):
        if keys:
            places = listed(place(*key) for key in keys)
            yield Notice(code, f"The percentages leave out {counted(len(keys), 'point')} {why}: {places}.")


def _doubts(workloads: Sequence[PairWorkload]) -> Iterator[Notice]:
    if unsure := sorted({one.metric for one in workloads if one.noise == Noise.UNKNOWN}):
        yield Notice(
            "noise_unknown",
            f"The noise of {listed(unsure)} is unknown, so only a change of {OBVIOUS:.0%} or more is called. "
            "Upload repeats, or more runs, to get an interval.",
        )
    if undirected := sorted({one.metric for one in workloads if not one.better}):
        yield Notice(
            "direction_unknown",
            f"It is not known whether {listed(undirected)} should be high or low. "
            "Set that in the project's settings to get a verdict.",
        )
