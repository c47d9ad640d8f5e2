import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.stats.outliers import level


@pytest.mark.parametrize(
    ("values", "expected"),
    [([0, 1, 1, 0], 0.5), ([5, 5, 7, 7], 6), ([1000, 1000.2, 700, 700.2], 850.1), ([5, 5, 5, 5, 70], 5)],
)
def test_a_level_leaves_out_a_wild_value_but_not_half_of_the_values(values, expected):
    assert level(np.array([values], float))[0] == pytest.approx(expected, rel=0.02)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([-1, 0, 1, 5, 5.001, 7, 1000]), min_size=1, max_size=12))
def test_a_level_lies_among_its_values(values):
    assert min(values) - 1e-9 <= level(np.array([values], float))[0] <= max(values) + 1e-9
