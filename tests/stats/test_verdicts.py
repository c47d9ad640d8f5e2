import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.stats.comparison import outcome_of
from apps.stats.samples import Rule, Sample, SeriesKey
from apps.stats.verdicts import assess

RULES = {"qps": Rule("higher"), "ms": Rule("lower"), "widgets": Rule("")}
SWEEPS = [SeriesKey(f"w{workload}", "qps", level) for workload in range(16) for level in (1, 8, 32, 128, 256)]


def side(values, stddev=np.nan, resolution=np.nan, n=np.nan):
    table = np.atleast_2d(np.array(values, float))
    return Sample(table, *(np.full(table.shape, one) for one in (stddev, resolution, n)))


def compared(old, new, keys=None, metric="qps"):
    return outcome_of(assess(keys or [SeriesKey("w", metric, None)], RULES, old, new), RULES)


@pytest.mark.parametrize(
    ("metric", "old", "new", "verdict", "change_pct"),
    [
        ("qps", 100, 0, "regression", -100),
        ("qps", 0, 100, "improvement", None),
        ("qps", 0, 0, "no_change", None),
        ("qps", 100, 99, "no_change", -1),
        ("ms", 0, 5, "regression", None),
        ("ms", 10, 5, "improvement", -50),
        ("ms", -10, -5, "regression", -50),
        ("widgets", 10, 5, "inconclusive", -50),
    ],
)
@pytest.mark.parametrize("runs", [1, 8])
def test_zeros_constants_and_directions(metric, old, new, verdict, change_pct, runs):
    (sweep,) = compared(side([old] * runs), side([new]), metric=metric).sweeps
    assert (sweep.verdict, sweep.estimate.change_pct) == (verdict, pytest.approx(change_pct))


@pytest.mark.parametrize(("new", "verdict"), [(90, "regression"), (95, "inconclusive"), (99, "no_change")])
def test_with_unknown_noise_only_ten_percent_is_called(new, verdict):
    (sweep,) = compared(side([100]), side([new])).sweeps
    assert (sweep.verdict, sweep.noise, sweep.estimate.interval_pct) == (verdict, "unknown", None)


def test_noise_comes_from_history_then_repeats_then_the_sweep():
    def source(runs, stddev):
        old, new = side(np.full((80, runs), 100), stddev), side(np.full((80, 1), 100), stddev)
        return compared(old, new, SWEEPS).sweeps[0].noise

    assert [source(4, 1), source(3, 1), source(3, np.nan)] == ["history", "repeats", "sweep"]


def test_many_repeats_do_not_make_one_run_certain():
    (sweep,) = compared(side([100], 0.1, n=1000), side([97.5], 0.1, n=1000)).sweeps
    assert (sweep.verdict, sweep.runs_needed >= 4) == ("inconclusive", True)


def test_one_printed_digit_is_never_a_change():
    old = side([0.04] * 8, resolution=0.01)
    verdicts = [compared(old, side([new], resolution=0.01), metric="ms").verdict for new in (0.05, 0.06)]
    assert verdicts == ["no_change", "regression"]


@pytest.mark.parametrize(("outlier", "verdict"), [(97, "regression"), (40, "inconclusive")])
def test_an_outlier_never_moves_a_baseline_and_one_run_must_lie_beyond_it(outlier, verdict):
    (sweep,) = compared(side([100, 100.5, 99.5, outlier, 100, 100.5, 100, 99.5]), side([90])).sweeps
    assert (sweep.verdict, sweep.points[0].baseline) == (verdict, pytest.approx(100, abs=0.4))


def test_a_loss_at_the_top_of_one_sweep_is_found_there():
    values = np.random.default_rng(1).lognormal(5, 0.02, (80, 11))
    values[2:5, -1] *= 0.88
    first, *others = compared(side(values[:, :-1]), side(values[:, -1:]), SWEEPS).sweeps
    assert [point.verdict == "regression" for point in first.points] == [False, False, True, True, True]
    assert "regression" not in {sweep.verdict for sweep in others}


@pytest.mark.parametrize("runs", [1, 10])
def test_the_summary_shows_a_small_loss_that_is_everywhere(runs):
    values = np.random.default_rng(2).lognormal(5, 0.002, (80, runs + 1))
    outcome = compared(side(values[:, :-1]), side(values[:, -1:] * 0.99), SWEEPS)
    (summary,) = outcome.summary
    assert (outcome.verdict, summary.points_worse) == ("no_change", 80)
    assert summary.estimate.change_pct == pytest.approx(-1, abs=0.1)


def test_a_mean_covers_only_what_both_sides_have():
    outcome = compared(side([[100], [np.nan], [100]]), side([[50], [7], [np.nan]]), SWEEPS[:3])
    assert outcome.summary[0].estimate.change_pct == -50
    assert (outcome.only_candidate, outcome.only_baseline) == ([SWEEPS[1]], [SWEEPS[2]])


def test_intervals_cover_the_truth_95_times_in_100_though_a_run_shares_its_noise():
    rng, covered = np.random.default_rng(3), []
    for _ in range(60):
        values = np.exp(rng.normal(0, 0.02, (80, 11)) + rng.normal(0, 0.01, 11))
        sweeps = compared(side(values[:, :-1]), side(values[:, -1:]), SWEEPS).sweeps
        covered += [sweep.estimate.interval_pct[0] < 0 < sweep.estimate.interval_pct[1] for sweep in sweeps]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


@settings(max_examples=60)
@given(st.lists(st.lists(st.floats(-1e300, 1e300), min_size=6, max_size=6), min_size=4, max_size=4))
def test_any_finite_values_get_a_verdict_and_finite_figures(rows):
    values = np.array(rows)
    outcome = compared(side(values[:, :-1]), side(values[:, -1:]), SWEEPS[:4])
    estimates = [point.estimate for point in outcome.sweeps[0].points] + [outcome.summary[0].estimate]
    assert len(estimates) == 5
    assert all(
        math.isfinite(x) for one in estimates for x in (one.change_pct or 0, *(one.interval_pct or ()))
    )


def test_a_lone_spike_is_called_only_if_spikes_are_no_habit():
    values = np.random.default_rng(4).lognormal(5, 0.01, (80, 21))

    def verdict_after(*cells):
        for cell in cells:
            values[cell] *= 0.85
        return compared(side(values[:, :-1]), side(values[:, -1:]), SWEEPS).verdict

    assert verdict_after((7, -1)) == "regression"
    assert verdict_after((20, 3), (41, 9)) == "inconclusive"


@pytest.mark.parametrize(
    ("now", "verdict"),
    [
        ({5: 0.85, 8: 0.85}, "inconclusive"),
        ({7: 0.85, 8: 1.15}, "inconclusive"),
        ({7: 0.85, 8: 0.85}, "inconclusive"),
        ({7: 0.85, 8: 0.85, 9: 0.85}, "regression"),
        ({9: 0.5}, "regression"),
    ],
    ids=["apart", "opposite", "two neighbours", "three neighbours", "unheard of"],
)
def test_where_spikes_are_a_habit_points_are_called_only_if_they_bear_each_other_out(now, verdict):
    values = np.random.default_rng(4).lognormal(5, 0.01, (80, 21))
    values[20, 3] *= 0.85
    values[41, 9] *= 0.85
    for row, factor in now.items():
        values[row, -1] = np.exp(5) * factor
    assert compared(side(values[:, :-1]), side(values[:, -1:]), SWEEPS).verdict == verdict


def test_a_short_history_shows_a_habit_of_spikes_too():
    values = np.random.default_rng(4).lognormal(5, 0.02, (80, 6))
    for cell in ((20, 0), (41, 2), (7, -1)):
        values[cell] *= 0.7
    assert compared(side(values[:, :-1]), side(values[:, -1:]), SWEEPS).verdict == "inconclusive"


def test_flips_of_a_last_printed_digit_are_no_habit_of_spikes():
    values = np.random.default_rng(4).lognormal(1, 0.01, (80, 21))
    values[:2], values[0, 1], values[1, 3] = 0.04, 0.05, 0.05
    values[47, -1] *= 0.85
    baseline = Sample.of(values[:, :-1])
    printed = replace(baseline, resolution=np.full_like(baseline.value, 0.01))
    assert compared(printed, side(values[:, -1:]), SWEEPS).verdict == "regression"


def one_run_a_side(workloads):
    """Each workload is a list of ratios, one for each level. Returns the workloads that regressed."""
    keys = [
        SeriesKey(f"w{at:02}", "qps", level) for at, one in enumerate(workloads) for level in range(len(one))
    ]
    ratios = np.concatenate(workloads)[:, None]
    outcome = compared(side(np.full(ratios.shape, 1000)), side(1000 * ratios), keys)
    return {int(sweep.workload[1:]) for sweep in outcome.sweeps if sweep.verdict == "regression"}


def test_unlike_losses_and_a_collapse_at_the_top_are_not_taken_for_noise():
    assert one_run_a_side([[ratio] for ratio in (1, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4)]) == {
        2,
        3,
        4,
        5,
        6,
        7,
    }
    assert one_run_a_side([[1.003, 0.999, 0.5]] * 2) == {0, 1}


def test_a_sweep_that_zigzags_both_ways_shows_its_noise():
    assert one_run_a_side([[1, 1.15, 0.88, 1.12, 1]]) == set()


def test_one_point_that_gained_alone_hides_no_collapse():
    assert one_run_a_side([[1, 1, 0.5], [1, 1.3, 1]]) == {0}


def test_a_point_that_casts_doubt_on_a_loss_is_no_improvement_itself():
    keys = [SeriesKey(name, "qps", level) for name in "ab" for level in range(3)]
    new = np.array([[1000], [1000], [800], [1000], [1120], [1000]])
    assert compared(side(np.full(new.shape, 1000)), side(new), keys).verdict == "inconclusive"


LOSSES = st.lists(st.floats(0.05, 1), min_size=1, max_size=6)


@settings(max_examples=80)
@given(
    st.lists(st.lists(st.floats(0.3, 1.3), min_size=1, max_size=6), min_size=1, max_size=9),
    st.floats(0.05, 1),
    st.lists(LOSSES | st.just([1.0, 1.0]), max_size=10),
)
def test_a_called_loss_of_a_tenth_stays_called_when_it_deepens_or_gets_company(workloads, deeper, added):
    for at in one_run_a_side(workloads):
        if np.prod(workloads[at]) ** (1 / len(workloads[at])) <= 0.9:
            deepened = [ratio * deeper if ratio < 1 else ratio for ratio in workloads[at]]
            assert at in one_run_a_side([*workloads[:at], deepened, *workloads[at + 1 :], *added])
