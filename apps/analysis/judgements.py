"""A run's verdict: the figures that are kept with it, and the comparison that is shown from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from apps.analysis import figures
from apps.analysis.answers.pair import Pair
from apps.analysis.compare.judged_pairs import basis_of, stored_assessment
from apps.analysis.compare.pairing import Compared, Side
from apps.analysis.compare.stalls import stalls_of
from apps.analysis.inventory import Inventory
from apps.analysis.models import BaselineKind, Judgement
from apps.analysis.run_notices import baseline_notices, why_no_baseline
from apps.analysis.text.basis import Basis, OtherBaseline
from apps.inputs.notices import Notice
from apps.results.models import Run, RunVerdict
from apps.stats.comparison import Ranking
from apps.stats.verdicts import Assessment


@dataclass(frozen=True)
class Judged:
    """`warnings` include the comparison's own."""

    compared: Compared | None
    warnings: list[Notice]
    baseline_kind: BaselineKind | None = None
    # The most runs that a series had in its baseline.
    baseline_runs: int = 0

    @property
    def brief(self) -> Pair | None:
        """For a report, which shows only the worst workloads."""
        return self.compared.brief if self.compared else None

    @cached_property
    def comparison(self) -> Pair | None:
        return self.compared.whole() if self.compared else None


def judgement_of(run: Run, inventory: Inventory | None = None) -> Judged:
    inventory = inventory or Inventory(run.project)
    if run.verdict == RunVerdict.NO_BASELINE:
        return Judged(None, [Notice("no_baseline", why_no_baseline(run, inventory))])
    if run.verdict == RunVerdict.FAILED:
        return Judged(
            None, [Notice("analysis_failed", "This run's analysis failed. The server's log says why.")]
        )
    stored = Judgement.objects.filter(run=run).select_related("baseline_run__configuration").first()
    if run.verdict == RunVerdict.PENDING or not stored or not stored.figures:
        return Judged(None, [])
    read = partial(stored_assessment, inventory, run, bytes(stored.figures))
    apart = list(run.sweep_baselines.select_related("baseline_run__configuration").order_by("id"))
    named = (stored.baseline_run or run).configuration.tags
    others = [
        OtherBaseline.of(map(tuple, one.sweeps), one.baseline_run.configuration.tags, named) for one in apart
    ]
    compared = replace(
        compared_runs(inventory, read, stored.baseline_run, run, replace(basis_of(stored), others=others)),
        kept=figures.unpack_brief(bytes(stored.brief)),
        notices=list(baseline_notices(run, stored, apart)),
    )
    return Judged(compared, compared.brief.warnings, BaselineKind(stored.baseline_kind), stored.baseline_runs)


def compared_runs(
    inventory: Inventory, read: Callable[[], Assessment], baseline: Run | None, candidate: Run, basis: Basis
) -> Compared:
    """`baseline` is that side's latest run, or None if it has been deleted."""
    before = _side(baseline) if baseline else Side(candidate.configuration.tags)
    after = replace(_side(candidate), basis=basis)
    return Compared(inventory, lambda: Ranking(read(), inventory.rules), before, after)


def _side(run: Run) -> Side:
    return Side(run.configuration.tags, [run.id], run.commit, run.facts, stalls=stalls_of([run]))
