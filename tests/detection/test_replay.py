import numpy as np
import pytest

from apps.detection.inputs import Decisions, Outcome, Run, Triage
from apps.stats import sides
from tests.detection.histories import noisy, replayed, story


def change_pct(rows):
    return 100 * (rows["candidate"] / rows["baseline"] - 1)


def test_a_quiet_benchmarks_loss_is_told_at_its_first_run_and_ends_when_it_is_back():
    judgements, losses = replayed(noisy([1] * 30 + [0.9] * 3 + [1] * 2))
    assert story(losses) == [(30, 30, True)]
    assert [one.verdict for one in judgements[29:]] == ["no_change", *["regression"] * 3, *["no_change"] * 2]


def test_a_value_no_further_out_than_earlier_strays_is_watched_until_later_runs_agree():
    table = noisy([1] * 30 + [0.85] * 6)
    table[0, [8, 19]] *= 0.85
    judgements, losses = replayed(table)
    assert (judgements[30].verdict, judgements[30].rows["watched"][0]) == ("inconclusive", True)
    assert story(losses) == [(8, 8, True), (30, 32, False)]


def test_the_shallow_end_of_a_sweeps_loss_is_not_taken_for_a_stray():
    table = noisy([1] * 42, series=4)
    table[:, 17] *= 0.86
    table[2:, 40:] *= [[0.85], [0.7]]
    judgements, _ = replayed(table, levels=4, versions=["1"] * 40 + ["2"] * 2)
    for judgement in judgements[40:]:
        assert list(judgement.rows["regressed"][2:]) == [True, True]
        assert change_pct(judgement.rows)[2:] == pytest.approx([-15, -30], abs=2.5)


def test_a_series_with_two_modes_raises_no_alert_once_it_has_shown_them():
    slow = np.random.default_rng(3).random(90) < 0.4
    _, losses = replayed(noisy(np.where(slow, 0.7, 1)))
    assert not [loss for loss in losses if loss.opened.run_id > 15]


def hosted_runner(runs):
    """Twelve series that swing together by 10%."""
    return noisy(np.random.default_rng(5).lognormal(0, 0.1, runs), series=12)


def test_a_loss_that_shared_noise_hides_is_found_beside_the_other_series():
    table = hosted_runner(60)
    table[4, 50:] *= 0.9
    (loss,) = [loss for loss in replayed(table)[1] if loss.opened.run_id > 20]
    assert (loss.cause.position.run_id, loss.series.tolist(), loss.masked) == (50, [4], True)


def test_a_lasting_loss_in_all_series_is_not_taken_for_shared_noise():
    table = hosted_runner(62)
    table[:, 50:] *= 0.7
    (loss,) = [loss for loss in replayed(table)[1] if loss.opened.run_id > 20]
    assert (loss.cause.position.run_id, len(loss.series)) == (pytest.approx(50, abs=1), 12)


@pytest.mark.parametrize("seed", range(2))
def test_a_long_drift_is_one_loss_that_names_its_range(seed):
    (loss,) = replayed(noisy(0.997 ** np.maximum(np.arange(50) - 11, 0), 40, 0.02, seed), levels=5)[1]
    assert (loss.onset, loss.evidence.last_suspect > 40) == ("drift", True)


def test_quiet_nights_of_a_wide_benchmark_read_no_change():
    judgements, losses = replayed(noisy([1] * 40, 80, 0.02), levels=5)
    assert not losses
    assert np.mean([one.verdict == "no_change" for one in judgements[10:]]) >= 0.8


def test_a_gain_of_three_runs_that_is_undone_is_a_loss():
    assert story(replayed(noisy([1] * 12 + [1.2] * 3 + [1]))[1]) == [(15, 15, False)]


def test_a_release_is_judged_against_the_one_before_it_alone():
    table = np.array([[5204.0, 5049, 4226, 4214, 5620, 6244, 6286, 5920]])
    judgements, _ = replayed(table, versions=[f"v{n}" for n in range(8)])
    named = [one.baselines["configuration"][0] for one in judgements[1:]]
    assert [one.rows["baseline"][0] for one in judgements[1:]] == table[0, named].tolist()
    assert named[-1] == 6


def test_earlier_configurations_join_a_baseline_once_twenty_runs_show_one_level():
    judgements, _ = replayed(noisy([1] * 25), versions=[f"v{n}" for n in range(25)])
    baselines = [(one.baselines["runs"][0], one.baselines["pooled"][0]) for one in judgements]
    assert (baselines[19], baselines[24]) == ((1, False), (24, True))


def test_a_loss_keeps_the_figures_of_the_step_that_it_names():
    losses = replayed(np.array([[100.0, 89, 85]]), versions=["6.1", "6.2", "6.3"])[1]
    assert change_pct(losses[0].evidence.rows) == pytest.approx([-11])


@pytest.mark.parametrize(("after", "change"), [(1, -8), (0.8, -8)])
def test_after_a_dismissal_the_next_value_says_which_level_is_the_baseline(after, change):
    table = noisy([1] * 12 + [0.8] + [after] * 8 + [after * 0.92], noise=0.004)
    seen = Run.plain(12, [1])
    dismissal = Triage(1, Outcome.DISMISSED, seen.position, np.array([0]), seen.mark)
    judgements, losses = replayed(table, decisions=Decisions(triage=[dismissal]))
    assert {one.verdict for one in judgements[13:-1]} == {"no_change"}
    assert change_pct(losses[-1].evidence.rows) == pytest.approx([change], abs=1)


def test_a_run_judged_in_blocks_has_one_loss(monkeypatch):
    monkeypatch.setattr(sides, "BLOCK_SERIES", 10)
    (loss,) = replayed(noisy([1] * 8 + [0.8] * 2, 40), levels=5)[1]
    assert (len(loss.series), loss.confirmed) == (40, True)


@pytest.mark.parametrize("seed", range(3))
def test_a_quick_drift_of_a_quiet_benchmark_is_one_loss(seed):
    table = noisy(0.992 ** np.maximum(np.arange(55) - 14, 0), noise=0.005, seed=seed)
    assert [loss.onset for loss in replayed(table)[1]] == ["drift"]


def test_a_loss_is_dated_to_the_slow_runs_before_the_one_that_proved_it():
    table = noisy([1] * 30, noise=0.012)
    table = np.hstack([table, [[962, 925]]])
    assert story(replayed(table)[1]) == [(30, 31, False)]


def test_a_gain_is_an_improvement_until_it_is_the_level():
    judgements, _ = replayed(noisy([1] * 12 + [1.2] * 4))
    assert [one.verdict for one in judgements[12:]] == [*["improvement"] * 3, "no_change"]


def test_a_lucky_run_of_a_series_that_has_had_them_is_no_change():
    table = noisy([1] * 31)
    table[0, [8, 19, 30]] *= [1.2, 1.2, 1.15]
    assert replayed(table)[0][30].verdict == "no_change"
