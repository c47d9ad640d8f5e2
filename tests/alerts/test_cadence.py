import random
from datetime import UTC, datetime, timedelta

import pytest

from apps.alerts.silence.cadence import period_of

MONDAY = datetime(2025, 1, 6, 2, tzinfo=UTC)


def period_in_days(days):
    period = period_of(sorted((MONDAY + timedelta(days=day) for day in days), reverse=True))
    return period and period / timedelta(days=1)


@pytest.mark.parametrize(
    ("days", "period"),
    [
        pytest.param(range(10), 1, id="nightly"),
        pytest.param([day + day % 3 / 24 for day in range(20)], 1, id="drifting start"),
        pytest.param([day for day in range(30) if day % 7 < 5], 1, id="weekdays"),
        pytest.param([day for day in range(20) if day not in (4, 11)], 1, id="missed nights"),
        pytest.param([day + point / 500 for day in range(10) for point in range(30)], 1, id="point by point"),
        pytest.param([day for day in range(10) for _ in range(3)], 1, id="several runs at once"),
        pytest.param([hour / 24 for hour in range(300)], 1 / 24, id="hourly"),
        pytest.param(range(0, 70, 7), 7, id="weekly"),
        pytest.param(range(0, 300, 30), 30, id="monthly"),
        pytest.param([*range(100), *range(100, 170, 7)], 7, id="nightly, then weekly"),
    ],
)
def test_a_schedule_is_recognised(days, period):
    assert period_in_days(days) == pytest.approx(period, rel=0.1)


@pytest.mark.parametrize("days", [[], [0], [0] * 20, range(5), [*range(30), 200]])
def test_too_few_runs_or_a_habit_long_past_make_no_schedule(days):
    assert period_in_days(days) is None


@pytest.mark.parametrize("runs", [10, 20, 100])
def test_runs_at_random_times_almost_never_look_like_a_schedule(runs):
    chance = random.Random(runs)
    tracks = [[chance.uniform(0, 50) for _ in range(runs)] for _ in range(300)]
    assert sum(period_in_days(days) is not None for days in tracks) <= 6
