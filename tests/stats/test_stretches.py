import numpy as np
import pytest

from apps.stats.changes import ChangePoint
from apps.stats.stretches import noise_band, snapped


def test_the_band_holds_about_95_percent_of_the_runs_despite_an_outlier():
    values = 100 * np.exp(np.random.default_rng(3).normal(0, 0.02, 1000))
    values[500] = 1
    level, low, high = noise_band(values)
    assert level == pytest.approx(100, abs=0.3)
    assert np.mean((low < values) & (values < high)) == pytest.approx(0.95, abs=0.015)


def test_three_runs_have_a_level_but_no_band():
    assert noise_band(np.array([99.0, 100, 101])) == (100, None, None)


@pytest.mark.parametrize(("middle", "index"), [(95, 6), (100, 7)])
def test_a_change_moves_to_a_new_configuration_only_if_the_run_between_could_be_either(middle, index):
    values = np.array([100, 101, 99, 100, 101, 99, middle, 90, 91, 89, 90, 91, 89])
    (change,) = snapped(values, [ChangePoint(7, 100, 90, 10)], events={6})
    assert change.index == index
