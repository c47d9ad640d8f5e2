from datetime import UTC, datetime, timedelta

import pytest

from apps.detection.order import Start, places


def day(number):
    return None if number is None else datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=number)


@pytest.mark.parametrize(
    ("runs", "order"),
    [
        ([("a", None), ("b", None), ("c", None)], [0, 1, 2]),
        ([("a", -3), ("c", -1), ("b", -2)], [0, 2, 1]),
        ([("x", None), ("new", -1), ("old", -900)], [0, 2, 1]),
        ([("a", None), ("b", None), ("a", None), ("a", None)], [0, 2, 3, 1]),
        ([("a", -5), ("b", -4), ("a", None)], [0, 2, 1]),
    ],
    ids=[
        "by start",
        "by commit date",
        "never before an undated run",
        "an old commit again",
        "again, undated",
    ],
)
def test_runs_follow_their_commits(runs, order):
    starts = [Start(day(number), day(date), commit, 1) for number, (commit, date) in enumerate(runs)]
    found = list(places(starts))
    assert sorted(range(len(runs)), key=found.__getitem__) == order


def test_configurations_that_take_turns_on_one_commit_keep_their_order():
    found = list(places(Start(day(number), None, "release", number % 2) for number in range(6)))
    assert found == sorted(found)
