"""Findings in plain sentences: a pair's verdict, a change in a history, and a tag's effect."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from apps.analysis.answers.effect import Effect
from apps.analysis.answers.pair import MetricSummary, PairPoint, PairWorkload
from apps.analysis.text.wording import (
    at_level,
    change_list,
    counted,
    interval,
    listed,
    number,
    percent,
    size_of,
    tag_value,
)
from apps.results.tags import Changed
from apps.stats.comparison import Counts, worst_order
from apps.stats.noise import Noise
from apps.stats.samples import Rule
from apps.stats.verdicts import MAX_RUNS_NEEDED, Verdict

# A smaller change prints as 0.0%.
_VISIBLE_PCT = 0.05
# A workload that moved this many points more overall than the one with the furthest point is named too.
_BROADER_PCT = 5


def worst_first(workloads: Iterable[PairWorkload]) -> list[PairWorkload]:
    """In `worst_order`."""
    listing, verdicts = sorted(workloads, key=lambda one: (one.workload, one.metric)), list(Verdict)
    order = worst_order(
        np.array([verdicts.index(one.verdict) for one in listing], np.intp),
        np.array([_reach(one, extreme_point(one)) for one in listing], float),
        np.array([Rule(one.better or "").worse for one in listing], np.intp),
        np.unique([one.workload for one in listing], return_inverse=True)[1],
    )
    return [listing[at] for at in order.tolist()]


def extreme_point(workload: PairWorkload) -> PairPoint:
    """The point that moved furthest in the direction of the workload's verdict."""
    return max(workload.points, key=lambda point: _reach(workload, point))


def overall_size(workload: PairWorkload) -> float:
    """In percent; 0 where it has no percentage."""
    return abs(workload.change_pct or 0)


def pair_sentence(
    changed: Changed,
    workloads: Sequence[PairWorkload],
    summary: Sequence[MetricSummary],
    counts: Counts,
    runs: int | None,
) -> str:
    """`workloads` are worst first, and may be only the notable ones.

    `runs` is how many separate runs of each side would settle an inconclusive verdict.
    """
    if not workloads:
        return "The two sides have no workload, metric and concurrency in common."
    leader = workloads[0]
    overall = {metric.metric: metric for metric in summary}
    if leader.verdict == Verdict.NO_CHANGE:
        finding = _no_change(overall[leader.metric])
    elif leader.verdict == Verdict.INCONCLUSIVE:
        finding = _inconclusive(workloads, overall, runs)
    else:
        finding = _called(leader, workloads, counts)
    return f"With {change_list(changed)}, {finding}." if changed else f"{finding[0].upper()}{finding[1:]}."


def change_sentence(metric: str, old: float, new: float, change_pct: float | None, causes: Changed) -> str:
    """As in "qps fell 9.8%, from 1,000 to 902, with kernel 6.1 → 6.2."."""
    cause = f"with {change_list(causes)}" if causes else "with no recorded change of tags, host or commit"
    return f"{metric} {_step(old, new, change_pct)}, {cause}."


def effect_sentence(effect: Effect, changes: Changed, scattered: bool) -> str:
    """`changes` holds the tag and its confounders. Pairs that are `scattered` are led by their median."""
    subject = change_list({effect.tag: changes[effect.tag]})
    if effect.confounders:
        subject += f", together with {change_list({name: changes[name] for name in effect.confounders})},"
    sizes = [pair.change_pct for pair in effect.pairs]
    if scattered and len(sizes) > 2:
        spread = f"the median of {len(sizes)} pairs, which range from {interval((min(sizes), max(sizes)))}"
        finding = f"typically changes {effect.metric} by {percent(effect.median_pct)} ({spread})"
    else:
        spread = f"{interval(effect.interval_pct)}, from {counted(len(sizes), 'pair')}"
        finding = f"changes {effect.metric} by {percent(effect.change_pct)} ({spread})"
    if not effect.depends_on:
        return f"{subject} {finding}."
    return f"{subject} {finding}. {_dependence(effect)}"


def _dependence(effect: Effect) -> str:
    """Tags that divide the pairs in the same way cannot be told apart, so all of them are named."""
    splits = {tag: [one for one in effect.splits if one.tag == tag] for tag in effect.depends_on}
    first = splits[effect.depends_on[0]]
    alike = [tag for tag in splits if [s.change_pct for s in splits[tag]] == [s.change_pct for s in first]]
    parts = listed(f"{percent(one.change_pct)} with {tag_value(one.value)}" for one in first)
    return f"It depends on {' or '.join(alike)}: {parts}."


def _reach(workload: PairWorkload, point: PairPoint) -> float:
    """The size of a point's change; negative if it runs against the workload's verdict."""
    if point.candidate == point.baseline:
        return 0
    size = math.inf if point.change_pct is None else abs(point.change_pct)
    improved = (point.candidate > point.baseline) == (workload.better == "higher")
    return -size if workload.verdict == (Verdict.REGRESSION if improved else Verdict.IMPROVEMENT) else size


def _called(leader: PairWorkload, workloads: Sequence[PairWorkload], counts: Counts) -> str:
    total, alike = counts.workloads, counts.workloads_alike
    verb = "regressed" if leader.verdict == Verdict.REGRESSION else "improved"
    if total == 1:
        return f"the workload {leader.workload} {verb}: {_movement(leader)}"
    share = f"{alike:,} of {total:,}" if alike < total else "both" if total == 2 else f"all {total:,}"
    most = ", most of all" if alike > 1 else ", namely"
    return (
        f"{share} workloads {verb}{most} {leader.workload}: {_movement(leader)}{_broader(leader, workloads)}"
    )


def _broader(leader: PairWorkload, workloads: Sequence[PairWorkload]) -> str:
    def size(one: PairWorkload) -> float:
        """Beside a throughput, a latency counts as the change in throughput that it mirrors."""
        if one.better == leader.better or not one.change_pct or one.change_pct <= -100:
            return overall_size(one)
        return 100 * overall_size(one) / (100 + one.change_pct)

    widest = max((one for one in workloads if one.verdict == leader.verdict), key=size)
    if size(widest) - size(leader) < _BROADER_PCT:
        return ""
    return (
        f"; over a whole sweep, {widest.workload} {widest.metric} moved most, by {percent(widest.change_pct)}"
    )


def _movement(workload: PairWorkload) -> str:
    """As in "qps fell 8.1% overall and 27.7% at concurrency 256"."""
    point = extreme_point(workload)
    if len(workload.points) == 1 or point.change_pct is None:
        where = at_level(point.concurrency) if len(workload.points) > 1 else ""
        return f"{workload.metric} {_step(point.baseline, point.candidate, point.change_pct)}{where}"
    verb = "fell" if point.candidate < point.baseline else "rose"
    size, where = size_of(point.change_pct), at_level(point.concurrency) or " with no concurrency given"
    if not (workload.change_pct and workload.change_pct * point.change_pct > 0):
        return f"{workload.metric} {verb} {size}{where}"
    overall = size_of(workload.change_pct)
    beside = "" if overall == size else f" and {size}{where}"
    return f"{workload.metric} {verb} {overall} overall{beside}"


def _step(old: float, new: float, change_pct: float | None) -> str:
    if old == new:
        return f"stayed at {number(old)}"
    size = "" if change_pct is None else f" {size_of(change_pct)},"
    return f"{'fell' if new < old else 'rose'}{size} from {number(old)} to {number(new)}"


def _no_change(overall: MetricSummary) -> str:
    finding = "no workload regressed or improved"
    if overall.change_pct is None or abs(overall.change_pct) < _VISIBLE_PCT:
        return finding
    return f"{finding}: {overall.metric} changed by {percent(overall.change_pct)} overall"


def _inconclusive(
    workloads: Sequence[PairWorkload], summary: Mapping[str, MetricSummary], runs: int | None
) -> str:
    open_ones = [one for one in workloads if one.verdict == Verdict.INCONCLUSIVE]
    leader = next((one for one in open_ones if one.better), None)
    if leader is None:
        metrics = listed(sorted({one.metric for one in open_ones}))
        return f"nothing can be said of {metrics} until it is known which way is better"
    overall, point = summary[leader.metric], extreme_point(leader)
    if overall.points > 1 and overall.change_pct is not None and point.change_pct is not None:
        largest = f"{percent(point.change_pct)} in {leader.workload}{at_level(point.concurrency)}"
        seen = f"{leader.metric} changed by {percent(overall.change_pct)} overall and by {largest}"
    else:
        seen = f"in {leader.workload}, {_movement(leader)}"
    doubt = "but the noise is unknown" if leader.noise == Noise.UNKNOWN else "which may be noise"
    finding = f"nothing clearly regressed or improved: {seen}, {doubt}"
    if runs is None:
        return finding
    if leader.noise == Noise.PAIRED:
        about = f"{runs} or more" if runs >= MAX_RUNS_NEEDED else f"about {runs}"
        return f"{finding}; {about} rounds in all would settle it"
    if runs >= MAX_RUNS_NEEDED:
        return f"{finding}, and it would take {runs} or more runs of each side to settle it"
    return f"{finding}; about {counted(runs, 'separate run')} of each side would settle it"
