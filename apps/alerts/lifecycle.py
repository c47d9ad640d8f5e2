"""What one run does to its line's alerts: opens, joins, confirms and ends them. Nothing is saved here."""

from dataclasses import dataclass, field

import numpy as np

from apps.alerts.episodes import ADOPTED, RECENT_RUNS, Episode
from apps.alerts.evidence import measure
from apps.alerts.findings import Findings, find, sharing_its_cause
from apps.alerts.headline import write_headline
from apps.alerts.holds import pack_evidence, pack_hold, unpack_hold
from apps.alerts.late import later_alert
from apps.alerts.models import ACTIVE, Action, Alert, AlertState, Onset, Severity
from apps.alerts.progress import progress_of
from apps.alerts.situation import Situation, counts
from apps.results.models import Run
from apps.results.values import Position
from apps.stats.samples import Flags
from apps.stats.verdicts import Assessment


@dataclass
class Change:
    """An alert to save, and what to log of it, each with a note."""

    alert: Alert
    events: list[tuple[Action, str]] = field(default_factory=list)
    remeasured: bool = False


def advance(situation: Situation, verdicts: Assessment) -> list[Change]:
    """`verdicts` are the run's own."""
    step = _Step(situation)
    if counts(situation.run):
        for findings in find(situation.standing, verdicts, situation.alerting):
            step.place(findings)
        step.follow_up()
    step.undo_what_no_longer_holds()
    return step.finish()


class _Step:
    """A run may be judged more than once, so it starts from the marks that it left on alerts before."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.run, self.standing = situation, situation.run, situation.standing
        self.record = situation.standing.record
        self.changes: list[Change] = []
        self.opened: list[Alert] = []
        self.confirmed: list[Alert] = []
        self.closed: list[Alert] = []

    def place(self, findings: Findings) -> None:
        """Give each loss to the alert that has its cause, or to a new one."""
        rows = findings.found.copy()
        for episode in reversed(self.standing.episodes):
            rows &= ~self._join(episode, findings, rows)
        while rows.any():
            places, sizes = np.unique(findings.began[rows], return_counts=True)
            began = places[sizes.argmax()]
            seed = rows & (findings.began == began)
            rows &= ~seed
            if opened := self._open(seed, self.record.runs[int(began)].position, findings.onset):
                rows &= ~self._join(opened, findings, rows)

    def follow_up(self) -> None:
        for episode in self.standing.active:
            if episode.alert in self.opened:
                continue
            progress = progress_of(episode)
            first = progress.confirms and self._confirm(episode.alert)
            # A loss that deepens with no further drop to account for it is a drift.
            drifts = progress.deeper and not first and not self._dropped_further(episode)
            if drifts:
                episode.alert.onset = Onset.DRIFT
            if first or drifts:
                self._measure(episode.alert, episode, np.zeros(len(self.record.keys), bool))
            if progress.recovered_by and episode.alert.state not in ADOPTED:
                self._close(episode.alert, progress.recovered_by)

    def undo_what_no_longer_holds(self) -> None:
        run = self.run
        for alert in self.situation.alerts:
            if alert.confirmed_by_id == run.id and alert not in self.confirmed + self.opened:
                alert.confirmed, alert.confirmed_by = alert.onset != Onset.SUDDEN, None
                self._change(alert)
            if alert.state in ADOPTED or alert.retracted:
                continue
            if alert.run_id == run.id and not counts(run):
                self._retract(
                    alert, "Its run was excluded." if run.excluded else "Its run is off the main branch."
                )
            elif alert.opened_by_id == run.id and alert.onset == Onset.SUDDEN and alert not in self.opened:
                self._retract(alert, "Judged again, its run shows no new loss.")
            elif alert.closed_by_id == run.id and alert not in self.closed:
                # A later run may yet end it. If none does, it opens again when the track's queue is empty.
                alert.closed_by = alert.recovered_by = None
                self._change(alert)

    def finish(self) -> list[Change]:
        for change in self.changes:
            alert, severity = change.alert, Severity.values.index(change.alert.severity)
            if change.remeasured:
                write_headline(alert, self.situation.inventory)
            if alert.pk and alert.state in ACTIVE and Severity.values.index(alert.severity) > severity:
                change.events.append((Action.WORSENED, ""))
        return self.changes

    def _join(self, episode: Episode, findings: Findings, rows: Flags) -> Flags:
        """The rows that the episode's alert has taken on."""
        joining = sharing_its_cause(episode, findings, rows)
        grown = self._measure(episode.alert, episode, joining) if joining.any() else None
        return joining & self.standing.rows_of([grown] if grown else [])

    def _open(self, rows: Flags, cause: Position, onset: Onset) -> Episode | None:
        alert = self._existing(rows, cause) or Alert(project=self.run.project, track_id=self.run.track_id)
        if not alert.pk:
            self._change(alert).events.append((Action.OPENED, ""))
        elif alert.retracted:
            alert.state, alert.closed_by = AlertState.OPEN, None
            self._change(alert).events.append((Action.REOPENED, "Judged again, its run shows the loss."))
        elif alert.run_id != cause.run_id:
            self._change(alert).events.append((Action.MOVED, f"The loss began at run {cause.run_id}."))
        alert.run = self.run if cause.run_id == self.run.id else Run.objects.get(id=cause.run_id)
        alert.configuration_id, alert.opened_by, alert.onset = alert.run.configuration_id, self.run, onset
        alert.confirmed = onset != Onset.SUDDEN or bool(alert.confirmed_by_id)
        alert.pin = self.standing.pinned.pin if self.standing.pinned else None
        alert.previous_run_id = self.standing.last_run_before(cause, rows)
        self.opened.append(alert)
        return self._measure(alert, None, rows)

    def _existing(self, rows: Flags, cause: Position) -> Alert | None:
        """The alert that this loss had before the run was judged again, or before it arrived."""
        keys = set(self.record.keys_of(rows))
        own = [
            alert
            for alert in self.situation.alerts
            if alert.opened_by_id == self.run.id
            and alert not in self.opened
            and (alert.run_id == cause.run_id or not keys.isdisjoint(unpack_hold(alert.hold).keys))
        ]
        standing = next((alert for alert in own if not alert.retracted), None)
        return standing or later_alert(self.situation, rows, cause) or next(iter(own), None)

    def _measure(self, alert: Alert, earlier: Episode | None, joining: Flags) -> Episode:
        hold, evidence = measure(self.standing, alert, earlier, joining, self.situation.alerting)
        alert.hold, alert.evidence = pack_hold(hold), pack_evidence(evidence)
        episode = Episode(alert, hold, self.record)
        self.standing = self.standing.including(episode)
        self._change(alert).remeasured = True
        return episode

    def _dropped_further(self, episode: Episode) -> bool:
        recent = self.record.runs[-1 - min(RECENT_RUNS, len(self.record.runs) - 1)].position
        later = [one for one in self.standing.episodes if one.cause > episode.cause]
        lasting = [one for one in later if one.adopted or not one.end or one.end > recent]
        return bool(self.standing.rows_of(lasting)[episode.rows].any())

    def _confirm(self, alert: Alert) -> bool:
        """Whether this is the first run to confirm it."""
        self.confirmed.append(alert)
        if alert.onset != Onset.SUDDEN or self._confirmed_earlier(alert):
            return False
        change = self._change(alert)
        if not alert.confirmed:
            change.events.append((Action.CONFIRMED, f"Run {self.run.id} is slow too."))
        alert.confirmed, alert.confirmed_by = True, self.run
        return True

    def _confirmed_earlier(self, alert: Alert) -> bool:
        return alert.confirmed_by is not None and Position.of(alert.confirmed_by) < self.record.position

    def _close(self, alert: Alert, recovered_by: int) -> None:
        self.closed.append(alert)
        alert.confirmed = alert.onset != Onset.SUDDEN or self._confirmed_earlier(alert)
        state = AlertState.FIXED if alert.confirmed else AlertState.WITHDRAWN
        change = self._change(alert)
        if alert.state != state:
            change.events.append((Action(state), f"Back at the old level since run {recovered_by}."))
        alert.state, alert.closed_by, alert.recovered_by_id = state, self.run, recovered_by

    def _retract(self, alert: Alert, why: str) -> None:
        change = self._change(alert)
        if alert.state != AlertState.WITHDRAWN:
            change.events.append((Action.WITHDRAWN, why))
        alert.state, alert.closed_by, alert.recovered_by = AlertState.WITHDRAWN, alert.opened_by, None

    def _change(self, alert: Alert) -> Change:
        change = next((one for one in self.changes if one.alert is alert), None)
        if change is None:
            self.changes.append(change := Change(alert))
        return change
