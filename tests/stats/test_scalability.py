import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.stats.scalability import Bottleneck, ScalabilityFit, bottleneck, fit_each, fit_scalability

LEVELS = [1, 2, 4, 8, 16, 32, 64, 128, 256]


def curve(per_client=1000, contention=0.03, coherency=1e-4):
    return [ScalabilityFit(per_client, contention, coherency, 0, None).throughput(n) for n in LEVELS]


def test_an_exact_curve_gives_its_parameters_and_its_peak():
    fit = fit_scalability(LEVELS, curve())
    assert (fit.per_client, fit.contention, fit.coherency) == pytest.approx((1000, 0.03, 1e-4))
    assert fit.peak_concurrency == pytest.approx(98.5, abs=0.1)
    assert fit.error_pct < 1e-6


def test_a_noisy_curve_reports_its_error():
    noisy = curve() * np.exp(np.random.default_rng(1).normal(0, 0.03, len(LEVELS)))
    fit = fit_scalability(LEVELS, list(noisy))
    assert fit.per_client == pytest.approx(1000, rel=0.06)
    assert 1 < fit.error_pct < 5


@pytest.mark.parametrize("throughputs", [curve(coherency=0), [100 * n**1.02 for n in LEVELS]])
def test_a_curve_that_never_turns_down_has_no_peak(throughputs):
    fit = fit_scalability(LEVELS, throughputs)
    assert fit.contention >= 0
    assert fit.coherency == pytest.approx(0)
    assert fit.peak_concurrency is None


@pytest.mark.parametrize(
    ("levels", "throughputs"),
    [(LEVELS[:4], curve()[:4]), (LEVELS, [*curve()[:-1], 0]), (LEVELS[:6], [100, 900, 150, 2000, 300, 5000])],
    ids=["too few levels", "a zero", "another shape"],
)
def test_nothing_is_said_where_the_law_does_not_apply(levels, throughputs):
    assert fit_scalability(levels, throughputs) is None


@pytest.mark.parametrize(
    ("slow", "expected"),
    [
        (curve(per_client=900), Bottleneck.PER_QUERY),
        (curve(contention=0.05), Bottleneck.CONTENTION),
        (curve(coherency=2e-4), Bottleneck.CONTENTION),
        (curve(per_client=900, contention=0.05), Bottleneck.BOTH),
        (curve(per_client=995), None),
    ],
)
def test_a_loss_is_put_down_to_the_part_of_the_law_that_moved(slow, expected):
    assert (
        bottleneck(fit_scalability(LEVELS, curve()), fit_scalability(LEVELS, slow), LEVELS, 0.02) == expected
    )


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.dictionaries(st.integers(1, 2**31 - 1), st.floats(allow_nan=False, allow_infinity=False), min_size=5)
)
def test_any_sweep_gives_a_sound_fit_or_none(sweep):
    fit = fit_scalability(list(sweep), [abs(value) for value in sweep.values()])
    assert fit is None or min(fit.per_client, fit.contention, fit.coherency) >= 0


def test_sweeps_fitted_together_come_out_as_each_does_alone():
    levels = [1, 2, 4, 8, 16, 32]
    sweeps = [
        (levels, [100 * n / (1 + 0.1 * (n - 1)) for n in levels]),
        (levels, [1e-100, 1e100] * 3),
        (levels[:2], [1, 2]),
        (levels[:5], [50 * n / (1 + 0.01 * n * (n - 1)) for n in levels[:5]]),
    ]
    fits = fit_each(sweeps)
    assert [fit and round(fit.per_client) for fit in fits] == [100, None, None, 50]
    assert fits == [fit_scalability(*sweep) for sweep in sweeps]
