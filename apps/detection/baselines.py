"""What each series of a run is judged against: a pin, else the level that an alert froze, else its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from apps.detection.badness import Badness
from apps.detection.levels import MAX_RUNS, Past, past_before
from apps.detection.line import Record
from apps.detection.losses import BASELINE, Baselines, Loss, Source
from apps.stats.samples import Flags, Floats, Ints, Scale
from apps.stats.sides import Levels, Sides
from apps.stats.verdicts import Rows, judge

# Shared noise is taken out up to this size, as a logarithm, which keeps every value finite.
MAX_SHARED = 10.0


@dataclass(frozen=True)
class Pinned:
    pin: int
    # The ids of some series, with their values.
    series: Ints
    baselines: Baselines


@dataclass(frozen=True)
class Standing:
    """A record, with the losses and the pin that bear on it."""

    record: Record
    # Oldest cause first.
    losses: Sequence[Loss] = ()
    pinned: Pinned | None = None
    # Whether a loss is the level from its first run on, as it is for a branch that forked after it.
    follow_losses: bool = False

    def blocks(self) -> Iterator["Standing"]:
        """Its parts, one at a time, so that a very wide run's tables are never in memory together."""
        for rows in self.record.series.blocks():
            yield self if rows == slice(0, len(self.record.ids)) else self.rows(rows)

    def rows(self, rows: Ints | Flags | slice) -> "Standing":
        return replace(self, record=self.record.rows(rows))

    @cached_property
    def baseline(self) -> Baselines:
        """What the run's verdict is given against."""
        baseline = self.past.level.copy()
        for rows, frozen in reversed(self._frozen):
            baseline[rows] = frozen
            baseline["source"][rows] = Source.FROZEN
        return np.where(self._pinned["runs"] > 0, self._pinned, baseline) if self.pinned else baseline

    def known_level(self, past: Past) -> Baselines:
        """The level that people know of. A fall from it is news."""
        return np.where(self.under_pin, self._pinned, past.level)

    @cached_property
    def held(self) -> Flags:
        """The rows of the losses that are in force."""
        return self.record.rows_in([loss.series for loss in self.losses if not loss.ending])

    @cached_property
    def under_pin(self) -> Flags:
        """The rows for which a fall below the pin is news: none has been reported, or accepted."""
        pin = self.pinned.pin if self.pinned else None
        waived = [loss.series for loss in self.losses if loss.pin == pin and not loss.recovered]
        return np.asarray((self._pinned["runs"] > 0) & ~self.held & ~self.record.rows_in(waived))

    @cached_property
    def past(self) -> Past:
        return past_before(
            self.badness, self.losses, self.record.mark.position, follow_losses=self.follow_losses
        )

    def judge(self, old: Baselines, past: Past, new: Levels, repeats: Floats | None = None) -> Rows:
        """`repeats` are the values behind `new`, where it is of several runs."""
        scale, noise = self.badness.scale, past.level_free * self.badness.sign[:, None]
        scaled = np.empty((len(new), 0)) if repeats is None else scale.apply(repeats)
        return judge(
            Sides(self.record.series, old, new, scale, noise, scaled, past.lent), self.record.chances
        )

    @cached_property
    def badness(self) -> Badness:
        # A baseline of zero decides the scale too, however old it is.
        lowest = self._pinned["value"].copy()
        for rows, frozen in self._frozen:
            lowest[rows] = np.fmin(lowest[rows], frozen["value"])
        value = self.record.value
        return Badness(self.record, Scale.of(value[:, -MAX_RUNS:-1], value, lowest[:, None]))

    @cached_property
    def shared(self) -> Floats:
        return self.badness.shared(self.past.level_free)

    def shared_in(self, rows: Ints) -> Floats:
        """`shared` for some rows of a record of any width. It depends on the other rows of their block."""
        return np.vstack([block.shared for block in self.blocks()])[rows]

    @cached_property
    def cleaned(self) -> "Standing | None":
        """As if every run had been as quick as the usual one. None where the series share no noise."""
        if not self.shared.any():
            return None
        factor = np.exp(np.clip(-self.shared * self.badness.sign[:, None], -MAX_SHARED, MAX_SHARED))
        now = self.record.now.copy()
        now["value"] *= factor[:, -1]
        return replace(self, record=replace(self.record, value=self.record.value * factor, now=now))

    @cached_property
    def _frozen(self) -> list[tuple[Ints, Baselines]]:
        found = [(loss, *self.record.find(loss.series)) for loss in self.losses if not loss.ending]
        return [(rows, loss.frozen[indexes]) for loss, rows, indexes in found]

    @cached_property
    def _pinned(self) -> Baselines:
        pinned = np.zeros(len(self.record.ids), BASELINE)
        pinned["value"] = np.nan
        if self.pinned:
            rows, found = self.record.find(self.pinned.series)
            pinned[rows] = self.pinned.baselines[found]
        return pinned
