import numpy as np
import pytest

from apps.stats.pooling import current_level, fold
from apps.stats.samples import Sample

QUIET = [100, 101, 99, 100, 102, 99, 100, 101, 98, 100, 101, 100]


@pytest.mark.parametrize(
    ("latest", "pooled"),
    [([], 12), ([80], 13), ([80, 81], 2), ([80, 120], 14), ([80, 81, 79, 80, 80], 5)],
    ids=["no change", "one stray", "two strays", "strays on both sides", "a stretch"],
)
def test_only_the_runs_since_the_last_change_are_pooled(latest, pooled):
    assert current_level(np.array([QUIET + latest], float), np.array([0.02])).sum() == pooled


def test_the_repeats_of_several_runs_fold_as_if_they_were_one_runs():
    repeats = np.array([[90.0, 100, 110], [104, 106, 111]])
    means, spreads = repeats.mean(axis=1)[None], repeats.std(axis=1, ddof=1)[None]
    stddev, n = fold(Sample(means, spreads, np.full((1, 2), np.nan), np.full((1, 2), 3.0)))
    assert (stddev[0], n[0]) == pytest.approx((repeats.std(ddof=1), 6))
