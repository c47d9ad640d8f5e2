import numpy as np
import pytest

from apps.stats.bisection.scores import Expectation, expectation, gauge_of
from apps.stats.bisection.search import Ending, Search, next_step

KNOWN = Expectation(noise=0.01, noise_df=15, level=0, level_error=0.002, loss=0.1, loss_error=0.005)


def search(score_of, commits=64, broken=(), expected=KNOWN, **options):
    """The last step, and the commits that were measured. `score_of` takes a commit and the run's number."""
    tried, scores, skipped, draw = [], [], set(), np.random.default_rng(1)
    while (step := next_step(Search(commits, tried, scores, skipped, **options), expected)).next is not None:
        if step.next in broken:
            skipped.add(step.next)
        else:
            scores.append(score_of(step.next, len(tried)) + draw.normal(0, 0.01))
            tried.append(step.next)
    return step, tried


def slow_from(culprit, offset=0.0):
    return lambda commit, _: offset + 0.1 * (commit >= culprit)


@pytest.mark.parametrize(("commits", "culprit"), [(64, 1), (64, 33), (64, 64), (1, 1), (2, 2), (5000, 1234)])
def test_a_clear_loss_takes_little_more_than_halving(commits, culprit):
    step, tried = search(slow_from(culprit), commits)
    assert (step.ending, list(step.suspects)) == (Ending.FOUND, [culprit])
    assert len(tried) <= np.log2(commits) + 4


def test_a_run_on_the_wrong_side_is_taken_back():
    step, tried = search(lambda commit, run: 0.1 * (commit >= 50 or run == 0))
    assert tried[0] < 50
    assert (step.ending, list(step.suspects)) == (Ending.FOUND, [50])


def test_the_culprit_is_found_on_a_machine_of_another_speed():
    for offset in (-0.4, 0.1):
        step, _ = search(slow_from(20, offset), same_tags=False)
        assert (step.ending, list(step.suspects)) == (Ending.FOUND, [20])


@pytest.mark.parametrize("culprit", [0, 65])
def test_a_loss_that_is_not_in_these_commits_blames_none(culprit):
    step, tried = search(slow_from(culprit))
    assert step.ending == Ending.ELSEWHERE
    assert {0, 64} <= set(tried)


def test_the_good_commit_is_not_asked_for_unless_it_may_be():
    step, tried = search(slow_from(1), check_good=False)
    assert (list(step.suspects), 0 in tried) == ([1], False)


def test_commits_that_do_not_build_are_walked_around_or_named_together():
    assert list(search(slow_from(40), broken=range(25, 36))[0].suspects) == [40]
    step, _ = search(slow_from(30), broken=range(28, 33))
    assert (step.ending, step.suspects) == (Ending.SKIPPED, range(28, 34))
    assert search(slow_from(3), 4, broken=range(5))[0].ending == Ending.SKIPPED


def test_a_loss_that_all_commits_share_ends_without_a_culprit():
    step, tried = search(lambda commit, _: 0.1 * commit / 64, max_runs=25)
    assert (step.ending, len(tried)) == (Ending.TOO_NOISY, 25)


def test_a_steady_series_outweighs_a_noisy_one_and_a_later_fix_does_not_hide_the_loss():
    draw = np.random.default_rng(1)
    before = 100 * np.exp(draw.normal(0, [[0.01], [0.1]], (2, 30)))
    after = np.array([[90.0, 90, 100, 100, 100, 100]] * 2)
    gauge = gauge_of(before, after, np.empty((2, 0)), worse=-1)
    expected = expectation(gauge.scores(before), gauge.scores(after), 0.02)
    assert gauge.weights[0] > 20 * gauge.weights[1]
    assert (expected.loss, expected.noise) == pytest.approx((0.105, 0.01), abs=0.005)
