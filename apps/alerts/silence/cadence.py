"""Whether a track or a series reports regularly, and when its silence becomes news."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from statistics import median_low

WEEK = timedelta(weeks=1)
# The habit that counts is that of the last weeks, or for a slow track that of its last runs.
RECENT = 8 * WEEK
RECENT_RUNS = 10
# A gap this near the period keeps to it: a start that drifts by hours is still nightly.
TOLERANCE = 0.2
# So many gaps must keep to it, and this share of them. Monday, Wednesday and Friday make two in three.
MIN_REGULAR_GAPS = 6
MIN_REGULAR_SHARE = 0.62
# The share of all the time that may pass within bursts, such as a sweep uploaded point by point.
BURST_SHARE = 0.25
# Forgives one missed run, and the hours between a run's start and its upload.
GRACE_PERIODS = 1.5
MIN_GRACE = timedelta(hours=2)
# The earlier weeks that show which hours are always quiet.
WEEKS_COMPARED = (1, 2, 3)
# A series has a habit after so many steps from pass to pass, over this long; before, it may be a trial.
MIN_REGULAR_STEPS = 5
MIN_SERIES_AGE = timedelta(days=4)
# Of its latest passes, so many show the habit: two weeks of a job that runs every hour.
RECENT_PASSES = 336
# Forgives one missed pass.
MISSED_PASSES = 2


def period_of(starts: Sequence[datetime]) -> timedelta | None:
    """The usual time between runs, or None if they keep to none. `starts` is newest first."""
    recent = [at for place, at in enumerate(starts) if place < RECENT_RUNS or starts[0] - at <= RECENT]
    gaps = sorted(later - earlier for later, earlier in pairwise(recent) if later > earlier)
    if not gaps:
        return None
    in_bursts = sum(gaps, timedelta()) * BURST_SHARE
    typical = next(gap for gap, elapsed in zip(gaps, accumulate(gaps), strict=True) if elapsed >= in_bursts)
    near = [gap for gap in gaps if typical / 2 <= gap < typical * 1.4]
    period = near[len(near) // 2]
    between_bursts = [gap for gap in gaps if gap >= period / 4]
    regular = sum(abs(gap / period - 1) <= TOLERANCE for gap in between_bursts)
    return period if regular >= max(MIN_REGULAR_GAPS, MIN_REGULAR_SHARE * len(between_bursts)) else None


def same_moment_in_earlier_weeks(last: datetime, period: timedelta) -> list[datetime]:
    """Half a period after the last run, so that a run which started late then is not taken for the next."""
    return [last + period / 2 - weeks * WEEK for weeks in WEEKS_COMPARED]


def deadline(last: datetime, period: timedelta, waits: Iterable[timedelta]) -> datetime:
    """When the silence is too long. `waits` is how long the next run took from each of those moments."""
    usual = max([period, *(wait + period / 2 for wait in waits)])
    return last + usual + max(GRACE_PERIODS * period, MIN_GRACE)


def series_deadline(passes: Sequence[int], starts: Sequence[datetime], missed: int) -> datetime | None:
    """When a series' absence from its track is too long. None if it has no habit, or has missed too little.

    It came in the passes with those numbers, at those times, oldest first, and in none of the `missed` since.
    Counting passes keeps a pause of the whole track, or a sweep that is still coming in, from being held
    against it; counting time does the same for a few reruns of something else.
    """
    passes, starts = passes[-RECENT_PASSES:], starts[-RECENT_PASSES:]
    steps = sorted(later - earlier for earlier, later in pairwise(passes))
    gaps = sorted(later - earlier for earlier, later in pairwise(starts))
    if len(steps) < MIN_REGULAR_STEPS:
        return None
    usual = median_low(steps)
    in_step = sum(abs(step / usual - 1) <= TOLERANCE for step in steps) >= MIN_REGULAR_SHARE * len(steps)
    # The longest step and gap may be one holiday, so the second longest stand for what is usual.
    if not (in_step or period_of(starts[::-1])) or missed < MISSED_PASSES * steps[-2]:
        return None
    wait = max(GRACE_PERIODS * gaps[len(gaps) // 2], (1 + TOLERANCE) * gaps[-2], MIN_GRACE)
    return starts[-1] + wait if starts[-1] - starts[0] >= MIN_SERIES_AGE else None
