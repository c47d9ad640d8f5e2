"""A run's verdict: the figures that are kept with it, and the comparison that is shown from them."""

from dataclasses import dataclass

import numpy as np

from apps.analysis import figures
from apps.analysis.answers.pair import Pair
from apps.analysis.compare.pairing import Side, build_pair
from apps.analysis.compare.stalls import stalls_of
from apps.analysis.inventory import Inventory
from apps.analysis.lines import differing
from apps.analysis.models import BaselineKind, Judgement
from apps.analysis.records import series_keys
from apps.analysis.text.wording import listed, tag_value
from apps.inputs.notices import Notice
from apps.results.models import Run, RunVerdict
from apps.results.tags import changed
from apps.results.values import run_values
from apps.stats.comparison import Outcome, outcome_of
from apps.stats.verdicts import Assessment


@dataclass(frozen=True)
class Judged:
    """`warnings` include the comparison's own."""

    comparison: Pair | None
    warnings: list[Notice]
    baseline_kind: BaselineKind | None = None
    # The most runs that a series had in its baseline.
    baseline_runs: int = 0


def judgement_of(run: Run) -> Judged:
    inventory = Inventory(run.project)
    if run.verdict == RunVerdict.NO_BASELINE:
        return Judged(None, [Notice("no_baseline", _why_no_baseline(run, inventory))])
    if run.verdict == RunVerdict.FAILED:
        return Judged(
            None, [Notice("analysis_failed", "This run's analysis failed. The server's log says why.")]
        )
    stored = Judgement.objects.filter(run=run).select_related("baseline_run__configuration").first()
    if run.verdict == RunVerdict.PENDING or not stored or not stored.figures:
        return Judged(None, [])
    outcome = outcome_of(_assessment(run, bytes(stored.figures)), inventory.rules)
    pair = pair_between(inventory, outcome, stored.baseline_run, run)
    return Judged(pair, pair.warnings, BaselineKind(stored.baseline_kind), stored.baseline_runs)


def pair_between(inventory: Inventory, outcome: Outcome, baseline: Run | None, candidate: Run) -> Pair:
    """`baseline` is that side's latest run, or None if it has been deleted."""
    before = _side(baseline) if baseline else Side(candidate.configuration.tags)
    return build_pair(inventory, outcome, before, _side(candidate))


def _side(run: Run) -> Side:
    return Side(run.configuration.tags, [run.id], run.commit, run.facts, stalls=stalls_of([run]))


def _assessment(run: Run, packed: bytes) -> Assessment:
    (own,) = run_values([run.id])
    names = series_keys(run.project_id, own.series_ids.tolist())
    keys = [names[id_] for id_ in own.series_ids.tolist()]
    order = sorted(range(len(keys)), key=lambda row: keys[row].order)
    rows = figures.unpack(packed)
    rows["candidate"] = own.value[np.array(order), 0]
    return Assessment([keys[row] for row in order], rows)


def _why_no_baseline(run: Run, inventory: Inventory) -> str:
    tags, moving = run.configuration.tags, run.project.moving_tags
    spans = inventory.configurations({})
    earlier = [span for span in spans if span.first < (run.started_at, run.id)]
    others = earlier or [span for span in spans if not changed(span.tags, tags).keys() <= set(moving)]
    if not others:
        return "This is the first run, so there is nothing to judge it against yet."
    if any(changed(span.tags, tags).keys() <= set(moving) for span in earlier):
        if run.branch not in run.project.main_branches:
            return (
                f"Runs of the branch {run.branch} are judged against the main branch, which has none of "
                f"these results yet. If {run.branch} is your main branch, say so in the project's settings."
            )
        return "No earlier run of its line has any of these workloads, metrics and concurrencies."
    nearest = min(reversed(others), key=lambda span: differing(span.tags, tags))
    apart = {name: values for name, values in changed(nearest.tags, tags).items() if name not in moving}
    how = listed(
        f"{name} ({tag_value(old)} there, {tag_value(new)} here)" for name, (old, new) in apart.items()
    )
    return (
        f"This is the first run of its track. The nearest configuration differs in {how}. To judge one "
        f"against the other, add {listed(apart)} to the project's moving tags, or compare the two."
    )
