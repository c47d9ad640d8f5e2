"""How the alerts on a run's line bear on its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from apps.alerts.holds import Hold
from apps.alerts.models import Alert, AlertState, Onset
from apps.analysis.baselines import Baseline, stable_baseline
from apps.analysis.models import Pin
from apps.analysis.records import Record
from apps.results.values import Position
from apps.stats.changes import MIN_STRETCH
from apps.stats.samples import Flags, Floats, Ints, Sample, Scale, latest_cells

ADOPTED = (AlertState.ACCEPTED, AlertState.DISMISSED)
# A loss may have deepened before it was accepted, so only so many runs from before then are the new level.
ACCEPTED_RUNS = 8
# A further drop is measured from so many of the latest slow runs: few, so that a drift does not pass for one.
RECENT_RUNS = 4
HALFWAY = 0.5


@dataclass(frozen=True)
class Episode:
    """An alert as it stood when the record's run came."""

    alert: Alert
    hold: Hold
    record: Record

    @cached_property
    def cause(self) -> Position:
        return Position.of(self.alert.run)

    @cached_property
    def end(self) -> Position | None:
        """The place after the last run for which it was in force."""
        return Position.of(self.alert.closed_by).after if self.alert.closed_by else None

    @property
    def active(self) -> bool:
        return self.end is None or self.record.position < self.end

    @property
    def adopted(self) -> bool:
        """Whether someone made its new level the baseline."""
        return not self.active and self.alert.state in ADOPTED and not self.alert.recovered_by

    @cached_property
    def present(self) -> Flags:
        """Which of the hold's series the record has."""
        return self.record.rows_of(self.hold.keys) >= 0

    @cached_property
    def rows(self) -> Ints:
        return self.record.rows_of(self.hold.keys)[self.present]

    @property
    def frozen(self) -> Baseline:
        return self.hold.baseline.rows(self.present)

    @cached_property
    def losses(self) -> tuple[Floats, Floats]:
        """How much worse than the old level each cell of its rows is, and each row's new level."""
        values = self.record.sample.value[self.rows]
        levels = np.column_stack([self.hold.old, self.hold.new])[self.present]
        since = np.where(self.record.since(self.cause)[self.rows], values, np.nan)
        scaled = Scale.of(levels[:, :1], levels, since).apply(np.hstack([levels, since]))
        worse = (scaled - scaled[:, :1]) * self.record.worse[self.rows, None]
        return worse[:, 2:], worse[:, 1]

    @property
    def slow(self) -> Flags:
        """The cells of its rows since the cause, but those that are plainly back at the old level."""
        cells, full = self.losses
        back = (cells < HALFWAY * full[:, None]) & self.hold.distinct[self.present, None]
        return np.asarray(~np.isnan(cells) & ~back)


@dataclass(frozen=True)
class Pinned:
    pin: Pin
    sample: Sample


@dataclass(frozen=True)
class Standing:
    """A record, with the alerts and the pin that bear on it."""

    record: Record
    # Oldest cause first.
    episodes: Sequence[Episode]
    pinned: Pinned | None

    @property
    def active(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.active]

    @cached_property
    def usable(self) -> Flags:
        """All cells but the slow runs of fixed alerts. A few slow runs are noise, and stay."""
        usable = ~np.isnan(self.record.place)
        for episode in self.episodes:
            if not episode.active and (recovered := episode.alert.recovered_by):
                slow = (self.record.since(episode.cause) & self.record.before(Position.of(recovered)))[
                    episode.rows
                ]
                long = (slow.sum(axis=1) >= MIN_STRETCH) | (self.record.index(episode.cause) == 0)
                usable[episode.rows] &= ~(slow & long[:, None])
        return np.asarray(usable)

    @cached_property
    def floor(self) -> Flags:
        """The cells since the last level that was accepted."""
        floor = np.ones(self.record.place.shape, bool)
        for episode in self.episodes:
            if episode.adopted and episode.end:
                since, later = (self.record.since(at)[episode.rows] for at in (episode.cause, episode.end))
                floor[episode.rows] &= later | latest_cells(since & ~later, ACCEPTED_RUNS)
        return floor

    @cached_property
    def held(self) -> Flags:
        """The rows of active alerts."""
        return self.rows_of(self.active)

    @cached_property
    def drifting(self) -> Flags:
        return self.rows_of([episode for episode in self.active if episode.alert.onset == Onset.DRIFT])

    @cached_property
    def under_pin(self) -> Flags:
        return self.pinned.sample.counts > 0 if self.pinned else np.zeros(len(self.record.keys), bool)

    @cached_property
    def waived(self) -> Flags:
        """The rows whose loss against the pin was accepted."""
        pin_id = self.pinned.pin.id if self.pinned else 0
        return self.rows_of([one for one in self.episodes if one.adopted and one.alert.pin_id == pin_id])

    @cached_property
    def line(self) -> Baseline:
        return self._line(self.record.position)

    def baseline(self) -> Baseline:
        """What the run's verdict is given against: a pin, else a frozen baseline, else the line."""
        baseline = self.line
        for episode in reversed(self.active):
            baseline = baseline.overlaid(episode.rows, episode.frozen)
        return baseline.pinned(self.under_pin, self.pinned.sample) if self.pinned else baseline

    def known_level(self, at: Position) -> Baseline:
        """The level that people know of at a place. A fall from it is news."""
        baseline = self.line if at == self.record.position else self._line(at)
        if self.pinned:
            baseline = baseline.pinned(self.under_pin & ~self.waived, self.pinned.sample)
        for episode in self.active:
            if episode.cause < at:
                recent = latest_cells(episode.slow & self.record.before(at)[episode.rows], RECENT_RUNS)
                slow = Baseline(self.record.sample.rows(episode.rows).only(recent), episode.frozen.noise)
                baseline = baseline.overlaid(episode.rows, slow)
        return baseline

    def last_run_before(self, at: Position, rows: Flags) -> int | None:
        """The id of the run that best stands for these rows' known level at a place."""
        if self.pinned and (rows & self.under_pin & ~self.waived & ~self.held).any():
            return self.pinned.pin.run_id
        places = self.record.place[self.usable & self.record.before(at) & rows[:, None]]
        return self.record.runs[int(places.max())].position.run_id if len(places) else None

    def including(self, episode: Episode) -> "Standing":
        others = self.without(episode.alert).episodes
        return replace(self, episodes=sorted([*others, episode], key=lambda one: one.cause))

    def without(self, alert: Alert) -> "Standing":
        others = [one for one in self.episodes if one.alert is not alert]
        return self if len(others) == len(self.episodes) else replace(self, episodes=others)

    def rows_of(self, episodes: Sequence[Episode]) -> Flags:
        rows = np.zeros(len(self.record.keys), bool)
        for episode in episodes:
            rows[episode.rows] = True
        return rows

    def _line(self, at: Position) -> Baseline:
        return stable_baseline(self.record, self.usable & self.record.before(at), self.floor)
