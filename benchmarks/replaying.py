"""Runs a table of values through the product's own detection, run by run, as a team would live with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from apps.detection.inputs import Decisions, Outcome, Rules, Run, Triage
from apps.detection.losses import Loss, decide
from apps.detection.replay import Replay
from apps.stats.comparison import Ranking
from apps.stats.samples import Floats, Rule, SeriesKey
from apps.stats.verdicts import Assessment, Verdict


@dataclass(frozen=True)
class Alert:
    """After the run `told_at`, people heard that a series had been worse since the run `since`."""

    told_at: int
    since: int
    workload: str


@dataclass
class Lived:
    alerts: list[Alert] = field(default_factory=list)
    verdicts: dict[int, Verdict | None] = field(default_factory=dict)
    losses: Sequence[Loss] = ()


def live_through(
    table: Floats, keys: Sequence[SeriesKey], better: str, accept_after: int | None = None
) -> Lived:
    """A row of `table` for each key, with NaN for no value. The team accepts an alert after so many runs."""
    metrics = {key.metric: Rule(better) for key in keys}
    replay, lived = Replay(Rules.of(dict(enumerate(keys)), metrics), Decisions()), Lived()
    for number in np.flatnonzero(~np.isnan(table).all(axis=0)).tolist():
        run = Run.plain(number, table[:, number])
        lived.verdicts[number] = replay.judge(run).verdict
        for loss in replay.losses:
            if loss.opened == run.position and loss.evidence:
                shown = Assessment([keys[id_] for id_ in loss.evidence.series], loss.evidence.rows)
                ranking = Ranking(shown, metrics)
                worst, _ = ranking.names[ranking.worst_first[0]]
                lived.alerts.append(Alert(number, loss.cause.position.run_id, worst))
            if accept_after and not loss.ending and number - loss.opened.run_id >= accept_after:
                accepted = Triage(0, Outcome.ACCEPTED, run.position, loss.series, loss.cause)
                replay.losses = decide(replay.losses, accepted)
    lived.losses = replay.losses
    return lived
