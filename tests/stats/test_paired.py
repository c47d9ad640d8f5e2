"""Verdicts from the differences within rounds."""

import numpy as np
import pytest

from apps.stats.comparison import outcome_of
from apps.stats.paired import assess_rounds
from apps.stats.samples import Rule, SeriesKey
from benchmarks.paired_rounds import Case, ever_outside, measured, run_until_settled

RULES = {"qps": Rule("higher"), "errors": Rule("lower"), "size": Rule("")}
HOST = 1000 * np.array([1, 0.8, 1.15, 0.7, 0.95, 0.75, 1.1, 0.85])
OWN = np.array([1.01, 0.99, 1, 1.005, 0.995, 1, 1.01, 0.99])


def sweep(old, new, metric="qps", resolution=None):
    old, new = np.atleast_2d(old).astype(float), np.atleast_2d(new).astype(float)
    keys = [SeriesKey("reads", metric, 2**level) for level in range(len(old))]
    return outcome_of(assess_rounds(keys, RULES, old, new, resolution), RULES).sweeps[0]


@pytest.mark.parametrize(
    ("factor", "verdict"),
    [(0.95, "regression"), (1.05, "improvement"), (1, "no_change"), (0.99, "no_change")],
)
def test_drift_that_both_sides_share_cancels(factor, verdict):
    found = sweep(HOST, HOST * OWN * factor)
    low, high = found.estimate.interval_pct
    assert (found.verdict, found.noise) == (verdict, "paired")
    assert found.estimate.change_pct == pytest.approx(100 * (factor - 1), abs=0.01)
    assert low < 100 * (factor - 1) < high < low + 3


def test_three_rounds_settle_nothing():
    found = sweep(HOST[:3], HOST[:3] / 2)
    assert (found.verdict, found.estimate.interval_pct, found.runs_needed) == ("inconclusive", None, 4)


def test_a_round_that_one_side_lacks_is_left_out():
    found = sweep(HOST, np.where(HOST < 800, np.nan, HOST * 0.9))
    assert (found.verdict, found.estimate.change_pct) == ("regression", pytest.approx(-10))


def test_a_loss_at_one_level_is_found_there():
    found = sweep([HOST] * 3, [HOST * OWN, HOST * OWN * 0.9, HOST * OWN])
    assert [point.verdict for point in found.points] == ["no_change", "regression", "no_change"]


def test_zeros_are_judged_and_a_metric_with_no_direction_is_not():
    assert sweep([0] * 6, [0] * 6, "errors").verdict == "no_change"
    assert sweep([0] * 6, [5, 6, 5, 5, 6, 5], "errors").verdict == "regression"
    assert sweep(HOST, HOST * 0, "qps").verdict == "regression"
    assert sweep(HOST, HOST * 2, "size").verdict == "inconclusive"


def test_one_printed_digit_is_no_regression():
    assert sweep([10] * 6, [9] * 6, resolution=np.array([1.0])).verdict != "regression"


def test_looking_after_every_round_keeps_the_error_rate():
    ours, plain = ever_outside(4000, 100, np.random.default_rng(1))
    assert 0.01 < ours < 0.05 < plain


def test_five_percent_is_called_within_eight_rounds():
    rng = np.random.default_rng(1)
    verdicts = [run_until_settled(*measured(Case("", -0.05, 8), rng))[0] for _ in range(60)]
    assert verdicts.count("regression") >= 57
