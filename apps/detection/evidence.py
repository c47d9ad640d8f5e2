"""Measures a loss: the runs since its cause, against the level that was known before it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from apps.detection.baselines import Standing
from apps.detection.known_changes import plainly_back
from apps.detection.levels import MAX_RUNS, POOLED_RUNS, past_before
from apps.detection.line import NO_RUN
from apps.detection.losses import HALFWAY, RECENT_RUNS, Baselines, Evidence, Loss, Onset
from apps.detection.verdicts import call
from apps.stats.comparison import leading_rows
from apps.stats.outliers import level
from apps.stats.samples import Flags, Floats, Ints, compact, latest_cells, mean
from apps.stats.sides import SeriesTable
from apps.stats.verdicts import INCONCLUSIVE, REGRESSION, Rows, compared

# For each series: its slow level, the noise that its slow runs shared, and the last of those among the marks.
_MEASURED = np.dtype([("slow", "f8"), ("shared", "f8"), ("last_run", "i4")])


def measure(standing: Standing, loss: Loss, joining: Ints) -> Loss:
    """The loss with fresh figures, and with the series that are `joining` it."""
    record, cause = standing.record, loss.cause.position
    held = np.isin(record.ids, np.concatenate([loss.series, joining]))
    earlier = [one for one in standing.losses if one is not loss and one.cause.position < cause]
    later = [one for one in standing.losses if one.cause.position > cause and not one.recovered]
    shown = held | (record.measured & record.alerting)
    part = replace(standing, record=record.rows(shown), losses=[*earlier, loss, *later])
    own_runs = loss.onset == Onset.SUDDEN or (
        loss.onset == Onset.STEP and _cause_shows_it(part, loss, held[shown])
    )
    blocks = [
        _measure_block(block, loss, np.isin(block.record.ids, record.ids[held]), own_runs)
        for block in part.blocks()
    ]
    rows, frozen, measured = map(np.concatenate, zip(*blocks, strict=True))
    ids, kept = record.ids[shown], held[shown] & compared(rows)
    if not kept.any():
        return loss
    absent = ~np.isin(loss.series, ids[kept])
    suspect = loss.cause if own_runs else record.marks.all[int(measured["last_run"][kept].max())]
    last_good = _last_good(rows[kept], frozen[kept], part.record.series.rows(kept))
    # The series that did not regress are shown only if they are of the two configurations that are named.
    alike = frozen["configuration"] == last_good["configuration"]
    alike &= record.marks.configurations[measured["last_run"]] == suspect.configuration
    listed, before = compared(rows) & (alike | part.record.series.in_same_sweep(kept)), loss.evidence
    stale = ~np.isin(before.series, ids[compared(rows)]) if before else np.zeros(0, bool)
    evidence = Evidence(
        series=np.concatenate([before.series[stale] if before else ids[:0], ids[listed]]),
        rows=np.concatenate([before.rows[stale] if before else rows[:0], rows[listed]]),
        last_good=int(last_good["run"]),
        last_suspect=suspect.position.run_id,
        pooled_runs=int(np.max(frozen["runs"] * frozen["pooled"] * kept)),
        shared=float(np.mean(measured["shared"][kept])) if loss.masked else None,
    )
    if len(joining):
        # Whether a loss deepens is told from its slow level, so that stays as it was.
        in_record, in_loss = part.record.find(loss.series)
        measured["slow"][in_record] = loss.slow[in_loss]
    return replace(
        loss,
        changed=record.mark.position,
        series=np.concatenate([loss.series[absent], ids[kept]]),
        frozen=np.concatenate([loss.frozen[absent], frozen[kept]]),
        slow=np.concatenate([loss.slow[absent], measured["slow"][kept]]),
        evidence=evidence,
    )


def _last_good(rows: Rows, frozen: Baselines, series: SeriesTable) -> np.void:
    """The latest baseline of the configuration that the leading sweep is set against."""
    setups = frozen["configuration"]
    if (setups != setups[0]).any():
        lead = frozen[leading_rows(rows, series)]
        frozen = frozen[setups == lead["configuration"][lead["run"].argmax()]]
    latest: np.void = frozen[frozen["run"].argmax()]
    return latest


def _cause_shows_it(standing: Standing, loss: Loss, held: Flags) -> bool:
    """Whether the runs of the cause's own configuration show a step, or it takes later ones too."""
    record = standing.record.rows(held)
    table, since = replace(standing, record=record).badness.table, record.since(loss.cause.position)
    own = since & (record.marks.configurations[record.run] == loss.cause.configuration)
    before = latest_cells(record.before(loss.cause.position), MAX_RUNS)
    old, new, of_cause = (np.nansum(mean(np.where(cells, table, np.nan))) for cells in (before, since, own))
    return bool(of_cause - old >= HALFWAY * (new - old))


def _measure_block(
    standing: Standing, loss: Loss, held: Flags, own_runs: bool
) -> tuple[Rows, Baselines, NDArray[np.void]]:
    record, cause = standing.record, loss.cause.position
    then = replace(standing, losses=[one for one in standing.losses if one.cause.position < cause])
    past = past_before(standing.badness, then.losses, cause, follow_losses=False)
    frozen, cells = then.known_level(past), record.since(cause)
    rows, found = record.find(loss.series)
    frozen[rows] = loss.frozen[found]
    slow_only = cells[rows] & ~plainly_back(standing.badness, loss, rows, found)
    cells[rows] = np.where(slow_only.any(axis=1, keepdims=True), slow_only, cells[rows])
    # What happened to a series after a later cause is another alert's matter.
    for later in standing.losses:
        if later.cause.position > cause:
            rows = record.find(later.series)[0]
            cells[rows] &= record.before(later.cause.position, rows)
    most = MAX_RUNS if loss.onset == Onset.STEP else RECENT_RUNS
    named = latest_cells(cells & _of_the_named(standing, loss, cells, own_runs), most)
    values, new = compact(record.value, named), np.where(record.measured, record.now, record.earlier)
    new["value"], new["runs"] = level(values), named.sum(axis=1)
    figures = standing.judge(frozen, past, new, values)
    others = (figures["sweep_verdict"] == REGRESSION) & ~record.series.in_same_sweep(held)
    figures["sweep_verdict"][others], figures["regressed"] = INCONCLUSIVE, False
    call(figures, record.series, held & compared(figures))

    measured, recent = np.zeros(len(held), _MEASURED), latest_cells(cells, most)
    source = (standing.cleaned if loss.masked else None) or standing
    measured["slow"] = level(compact(source.record.value, recent))
    measured["shared"] = _shared(standing, named) if loss.masked else 0
    measured["last_run"] = np.where(named, record.run, NO_RUN).max(axis=1)
    return figures, frozen, measured


def _of_the_named(standing: Standing, loss: Loss, cells: Flags, own_runs: bool) -> Flags:
    """The figures must be those of the configuration that the alert names, unless many runs show a level."""
    record = standing.record
    configuration = record.marks.configurations[record.run]
    if own_runs:
        own = configuration == loss.cause.configuration
        return np.asarray(own | ~(own & cells).any(axis=1, keepdims=True))
    latest = record.marks.configurations[np.where(cells, record.run, NO_RUN).max(axis=1, keepdims=True)]
    return np.asarray(
        (configuration == latest) | ((record.run != NO_RUN).sum(axis=1) >= POOLED_RUNS)[:, None]
    )


def _shared(standing: Standing, cells: Flags) -> Floats:
    return np.nan_to_num(mean(np.where(cells, standing.shared, np.nan)))
