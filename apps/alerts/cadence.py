"""Whether a track reports regularly, and when its silence becomes news."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise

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
