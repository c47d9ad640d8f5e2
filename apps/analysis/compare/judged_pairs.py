"""A pair that judging has compared already has the figures and verdicts there that its run's page shows."""

from collections.abc import Sequence

import numpy as np

from apps.analysis import figures
from apps.analysis.inventory import Inventory
from apps.analysis.models import Judgement
from apps.analysis.text.basis import Basis
from apps.results.models import Run
from apps.results.values import run_values
from apps.stats.comparison import in_sweeps
from apps.stats.verdicts import Assessment


def as_judged(
    inventory: Inventory, pooled: Assessment, old: Sequence[Run], new: Sequence[Run], *, only_these: bool
) -> tuple[Assessment, Basis]:
    """`old` and `new` are the sides' runs, newest first. Judging may have seen more runs of the baseline's
    level than were pooled; that is used unless `only_these` were asked for. A sweep that was judged against
    another baseline keeps its pooled figures."""
    if len(new) != 1 or not old or inventory.study:
        return pooled, Basis()
    judged = Judgement.objects.filter(run=new[0], baseline_run=old[0], run__analysed_at__isnull=False)
    stored = judged.filter(repeats=1).select_related("run").first()
    if not stored or not stored.figures or (only_these and stored.baseline_runs != len(old)):
        return pooled, Basis()
    known = stored_assessment(inventory, stored.run, bytes(stored.figures))
    others = stored.run.sweep_baselines.exclude(baseline_run=old[0]).values_list("sweeps", flat=True)
    apart = {tuple(sweep) for sweeps in others for sweep in sweeps}
    known = known.only(known.compared & np.array([key[:2] not in apart for key in known.keys]))
    rows = pooled.rows.copy()
    row_of = {key: row for row, key in enumerate(pooled.keys)}
    rows[[row_of[key] for key in known.keys]] = known.rows
    if apart:
        rows["metric_margin"] = pooled.rows["metric_margin"]
    return Assessment(pooled.keys, rows), basis_of(stored)


def basis_of(stored: Judgement) -> Basis:
    return Basis(stored.baseline_runs * stored.pooled, stored.shared, stored.repeats, stored.watched)


def stored_assessment(inventory: Inventory, run: Run, packed: bytes) -> Assessment:
    keys, (own,) = list(inventory.series_of(run).values()), run_values([run.id])
    order, _ = in_sweeps(keys, np.arange(len(keys)))
    return Assessment([keys[row] for row in order.tolist()], figures.unpack(packed, own.value[order, 0]))
