import numpy as np
import pytest

from apps.stats.changes import change_points, segment


def noisy(*stretches, noise=0.01):
    levels = np.concatenate([np.full(runs, level, float) for level, runs in stretches])
    return levels * np.random.default_rng(7).lognormal(0, noise, len(levels))


@pytest.mark.parametrize(
    ("stretches", "indexes"),
    [
        ([(100, 60)], []),
        ([(100, 3)], []),
        ([(100, 30), (90, 30)], [30]),
        ([(100, 30), (90, 5), (80, 30)], [30, 35]),
        ([(100, 30), (90, 4)], [30]),
        ([(100, 30), (50, 3), (100, 30)], []),
        ([(100, 30), (50, 3)], []),
        ([(100, 40), (99.5, 40)], []),
        ([(100, 20), (0, 20)], [20]),
        ([(0, 20), (5, 20)], [20]),
    ],
)
def test_steps_are_found_and_short_excursions_are_not(stretches, indexes):
    assert [change.index for change in change_points(noisy(*stretches))] == indexes


def test_a_change_has_the_levels_on_both_sides():
    (change,) = change_points(noisy((100, 20), (80, 20)))
    assert (change.before, change.after) == pytest.approx((100, 80), rel=0.01)


def test_rows_of_different_lengths_each_get_their_own_latest_stretch():
    table = np.array(
        [noisy((100, 20), (80, 10)), noisy((np.nan, 15), (5, 9), (6, 6)), noisy((np.nan, 28), (1, 2))]
    )
    assert (segment(np.log(table), 0.02).latest & ~np.isnan(table)).sum(axis=1).tolist() == [10, 6, 2]
