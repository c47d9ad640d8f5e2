"""A run's verdict: the figures that are kept with it, and the comparison that is shown from them."""

from dataclasses import dataclass, replace

import numpy as np

from apps.analysis import figures
from apps.analysis.answers.pair import Pair
from apps.analysis.compare.pairing import Side, build_pair
from apps.analysis.compare.stalls import stalls_of
from apps.analysis.inventory import Inventory, keys_of_ids
from apps.analysis.models import BaselineKind, Judgement
from apps.analysis.run_notices import baseline_notices, why_no_baseline
from apps.analysis.text.basis import Basis
from apps.inputs.notices import Notice
from apps.results.models import Run, RunVerdict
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
        return Judged(None, [Notice("no_baseline", why_no_baseline(run, inventory))])
    if run.verdict == RunVerdict.FAILED:
        return Judged(
            None, [Notice("analysis_failed", "This run's analysis failed. The server's log says why.")]
        )
    stored = Judgement.objects.filter(run=run).select_related("baseline_run__configuration").first()
    if run.verdict == RunVerdict.PENDING or not stored or not stored.figures:
        return Judged(None, [])
    outcome = outcome_of(_assessment(run, bytes(stored.figures)), inventory.rules)
    basis = Basis(stored.baseline_runs * stored.pooled, stored.shared, stored.repeats, stored.watched)
    pair = pair_between(inventory, outcome, stored.baseline_run, run, basis)
    pair = replace(pair, warnings=[*baseline_notices(run, stored), *pair.warnings])
    return Judged(pair, pair.warnings, BaselineKind(stored.baseline_kind), stored.baseline_runs)


def pair_between(
    inventory: Inventory, outcome: Outcome, baseline: Run | None, candidate: Run, basis: Basis | None = None
) -> Pair:
    """`baseline` is that side's latest run, or None if it has been deleted."""
    before = _side(baseline) if baseline else Side(candidate.configuration.tags)
    return build_pair(inventory, outcome, before, replace(_side(candidate), basis=basis or Basis()))


def _side(run: Run) -> Side:
    return Side(run.configuration.tags, [run.id], run.commit, run.facts, stalls=stalls_of([run]))


def _assessment(run: Run, packed: bytes) -> Assessment:
    (own,) = run_values([run.id])
    names = keys_of_ids(run.project_id, own.series_ids.tolist())
    keys = [names[id_] for id_ in own.series_ids.tolist()]
    order = sorted(range(len(keys)), key=lambda row: keys[row].order)
    rows = figures.unpack(packed, own.value[np.array(order), 0])
    return Assessment([keys[row] for row in order], rows)
