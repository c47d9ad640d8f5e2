"""Stores what a replay gave: each run's verdict with its figures, the lineages, and the losses."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Count, Max, Q
from django.utils import timezone

from apps.alerts import silence
from apps.alerts.delivery import outbox
from apps.analysis import figures
from apps.analysis.models import BaselineKind, Judgement, SweepBaseline
from apps.analysis.text.basis import USUAL_RUN
from apps.detection import inputs, verdicts
from apps.detection.family import Member
from apps.detection.inputs import Rules
from apps.detection.losses import Baselines, Loss, Source
from apps.detection.order import END, START, Position
from apps.judging.earlier import StoredLosses
from apps.judging.loading import RunRow
from apps.judging.models import History, Lineage, RunValues, StoredLoss
from apps.judging.packing import hashed_traits, pack_ending, pack_loss, pack_values
from apps.results.bulk import update_rows
from apps.results.models import Run, RunVerdict, Track
from apps.stats.comparison import change_pct, leading_rows
from apps.stats.samples import Ints
from apps.stats.verdicts import INCONCLUSIVE, Assessment, Verdict, compared

_KINDS = {
    Source.LINE: BaselineKind.LINE,
    Source.FROZEN: BaselineKind.FROZEN,
    Source.PINNED: BaselineKind.PINNED,
}


@dataclass(frozen=True)
class Ruling:
    row: RunRow
    run: inputs.Run
    verdict: RunVerdict
    judgement: Judgement
    # Where its sweeps were not all judged against the same run.
    baselines: Sequence[SweepBaseline] = field(default_factory=list)


def ruling_of(row: RunRow, run: inputs.Run, judged: verdicts.Judgement | None, rules: Rules) -> Ruling:
    """`judged` is None for a run whose analysis failed."""
    if judged is None or judged.verdict is None:
        return Ruling(
            row, run, RunVerdict.NO_BASELINE if judged else RunVerdict.FAILED, Judgement(run_id=row.id)
        )
    in_rules = rules.rows_of(judged.series)
    lead = leading_rows(judged.rows, rules.series.rows(in_rules))
    # The figures that lead are the ones that the sentence names a baseline for.
    deciding = lead[judged.rows["regressed"][lead]] if judged.rows["regressed"][lead].any() else lead
    baseline = judged.baselines[deciding[judged.baselines["run"][deciding].argmax()]]
    key, masked = rules.keys[in_rules[lead[0]]], judged.masked[deciding]
    judgement = Judgement(
        run_id=row.id,
        baseline_kind=_KINDS[baseline["source"]],
        baseline_run_id=int(baseline["run"]),
        baseline_runs=int(judged.baselines["runs"][deciding].max()),
        pooled=bool(baseline["pooled"]),
        shared=float(judged.shared[deciding].mean()) if masked.any() else _usual_sway(judged),
        watched=bool(judged.rows["watched"].any() and judged.rows["sweep_verdict"][lead[0]] == INCONCLUSIVE),
        repeats=int(run.values["runs"].max()),
        workload=key.workload,
        metric=key.metric,
        change_pct=change_pct(judged.rows[lead]),
        figures=figures.pack(judged.rows, with_candidates=bool(run.values["runs"].max() > 1)),
    )
    if len(judged.rows) > figures.BRIEF_ABOVE_SERIES:
        assessment = Assessment([rules.keys[at] for at in in_rules.tolist()], judged.rows)
        judgement.brief = figures.pack_brief(bytes(judgement.figures), assessment, rules.metrics)
    both = compared(judged.rows)
    mixed = _sweep_baselines(row.id, judged.baselines[both], in_rules[both], rules)
    return Ruling(row, run, RunVerdict(judged.verdict), judgement, mixed)


def _usual_sway(judged: verdicts.Judgement) -> float | None:
    """How much worse a whole run was that has not changed for all that."""
    sway = float(judged.shared.mean())
    return sway if abs(sway) >= USUAL_RUN and judged.verdict == Verdict.NO_CHANGE else None


def _sweep_baselines(run_id: int, baselines: Baselines, rows: Ints, rules: Rules) -> list[SweepBaseline]:
    # The runs of one configuration's line are one baseline, whichever of them last measured a series.
    kinds = np.where(baselines["source"] == Source.LINE, -baselines["configuration"], baselines["run"])
    if (kinds == kinds[0]).all():
        return []
    return [
        SweepBaseline(
            run_id=run_id,
            kind=_KINDS[baselines["source"][group][0]],
            baseline_run_id=int(baselines["run"][group].max()),
            sweeps=list(dict.fromkeys(rules.keys[row][:2] for row in rows[group].tolist())),
        )
        for group in (kinds == kind for kind in np.unique(kinds))
    ]


def save_rulings(track: Track, rulings: Sequence[Ruling]) -> None:
    now = timezone.now()
    update_rows(Run, ["verdict", "analysed_at"], [(ruling.row.id, ruling.verdict, now) for ruling in rulings])
    if again := [ruling.row.id for ruling in rulings if ruling.row.judged_before]:
        Judgement.objects.filter(run__in=again).delete()
        SweepBaseline.objects.filter(run__in=again).delete()
    Judgement.objects.bulk_create(ruling.judgement for ruling in rulings)
    SweepBaseline.objects.bulk_create(one for ruling in rulings for one in ruling.baselines)
    RunValues.objects.bulk_create(
        (_packed_values(one) for one in rulings if not one.judgement.base_match),
        ignore_conflicts=True,
    )
    if new := [ruling.row for ruling in rulings if not ruling.row.judged_before]:
        outbox.enqueue_runs(track.project_id, [row.id for row in new if row.commit])
        silence.end_silence(track.id)


def _packed_values(ruling: Ruling) -> RunValues:
    values, spreads = pack_values(ruling.run.values)
    return RunValues(run_id=ruling.row.id, values=values, spreads=spreads)


def save_lineages(history: History, members: Sequence[Member]) -> None:
    rows = (
        Lineage(
            history=history,
            configuration_id=member.configuration,
            first=member.first.key,
            parent=member.parent,
            distant=[[one.configuration_id, (one.before or END).key] for one in member.distant],
            traits="".join(hashed_traits(member.traits)),
        )
        for member in members
    )
    Lineage.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["history", "configuration"],
        update_fields=["first", "parent", "distant", "traits"],
    )


def save_losses(history: History, stored: StoredLosses, end: Position, losses: Sequence[Loss]) -> None:
    """Make the rows say what the replay found before `end`. What they say of later runs stays if it can."""
    rows = list(stored.rows.values())
    if history.last_loss >= stored.start.key:
        rows += history.losses.filter(opened__gte=stored.start.key, opened__lt=end.key)
    by_content = {bytes(row.packed): row for row in rows}
    same = {loss: stored.rows.get(loss) or by_content.get(pack_loss(loss)) for loss in losses}
    kept = {row.id for row in same.values() if row}
    if gone := [row for row in rows if row.id not in kept]:
        _note_change(history, *(key for row in gone for key in (row.ended, row.changed)))
        StoredLoss.objects.filter(id__in=[row.id for row in gone]).delete()
    for loss, found in same.items():
        ending = pack_ending(loss.ending)
        if found and (found.ending == ending or (ending is None and found.ended >= end.key)):
            continue
        row = found or StoredLoss(
            history=history, opened=loss.opened.key, changed=loss.changed.key, packed=pack_loss(loss)
        )
        _note_change(history, row.ended, loss.changed.key, loss.ending.at.key if loss.ending else "")
        row.ending, row.ended = ending, loss.ending.at.key if loss.ending else END.key
        row.waives_pin = bool(loss.pin) and bool(loss.ending) and not loss.recovered
        row.reconciled = False
        row.save()
    if history.losses_changed or (history.last_loss == END.key and not rows):
        ends = history.losses.aggregate(
            ended=Max("ended"), changed=Max("changed"), pins=Count("id", Q(waives_pin=True))
        )
        history.last_loss = (
            END.key if ends["pins"] else max(ends["ended"] or START.key, ends["changed"] or START.key)
        )


def _note_change(history: History, *keys: str) -> None:
    history.losses_changed, history.replay_until = True, max(history.replay_until, *keys)
