"""The next step of a bisection: a commit to measure, or an answer."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from apps.stats.bisection.posterior import posterior_of
from apps.stats.bisection.scores import Expectation
from apps.stats.samples import Flags, Floats, Ints

# It ends when one answer is this probable.
SURE = 0.98
# Before any run: the chance that the good commit is slow by now too, and also that the bad one is not.
ELSEWHERE = 0.05
# The chance that the history's levels hold, for runs with its tags and for runs with others.
SAME_LEVEL, SAME_LEVEL_WITH_OTHER_TAGS = 0.93, 0.3
# By default, so many runs for each halving of the range.
RUNS_A_HALVING = 10
# A commit beside one that does not build is broken with this chance, which fades over that share of all.
BROKEN_BESIDE, BROKEN_REACH = 0.8, 1 / 16


class Ending(StrEnum):
    FOUND = "found"
    # The culprit is among commits that do not build, or just after them.
    SKIPPED = "skipped"
    # The good and the bad commit measure alike.
    ELSEWHERE = "elsewhere"
    TOO_NOISY = "too_noisy"


@dataclass(frozen=True)
class Search:
    commits: int
    # The commit and the score of each run so far.
    tried: Sequence[int] = ()
    scores: Sequence[float] = ()
    skipped: Set[int] = frozenset()
    # Whether the good commit may be measured again, or is taken to be fast.
    check_good: bool = True
    same_tags: bool = True
    max_runs: int | None = None


@dataclass(frozen=True)
class Step:
    # As in `Posterior`.
    first_slow: Floats
    next: int | None = None
    ending: Ending | None = None
    # The commits that the ending names, and its probability. While it goes on, the likeliest commit's.
    suspects: range = range(0)
    probability: float = 0.0


def default_max_runs(commits: int) -> int:
    return RUNS_A_HALVING * max(round(float(np.log2(commits))), 3)


def next_step(search: Search, expected: Expectation) -> Step:
    last = search.commits
    tried, scores = np.array(search.tried, np.intp), np.array(search.scores, float)
    usable = np.ones(last + 1, bool)
    usable[list(search.skipped)] = False
    usable[0] &= search.check_good
    prior = np.full(last + 2, (1 - 2 * ELSEWHERE) / last)
    prior[0], prior[-1] = ELSEWHERE * search.check_good, ELSEWHERE
    ends = np.flatnonzero(usable)[[0, -1]].tolist() if usable.any() else []
    untried_ends = [end for end in ends if end not in tried]
    if not np.isfinite(expected.loss_error) and ends and not untried_ends:
        apart = np.median(scores[tried == ends[1]]) - np.median(scores[tried == ends[0]])
        expected = replace(expected, loss=max(expected.loss, float(apart)))
    same_level = SAME_LEVEL if search.same_tags else SAME_LEVEL_WITH_OTHER_TAGS
    posterior = posterior_of(prior, tried, scores, expected, same_level)
    step = _answer(posterior.first_slow, usable)
    # With no history of the loss, the ends must show its size. And it is not elsewhere until both are seen.
    if untried_ends and (step.ending == Ending.ELSEWHERE or not np.isfinite(expected.loss_error)):
        step = replace(step, ending=None, next=untried_ends[0])
    elif not step.ending:
        gain = np.where(usable, posterior.gain * _chance_to_build(usable, tried), -np.inf)
        step = replace(step, next=int(np.argmax(gain)))
    if step.next is not None and len(tried) >= (search.max_runs or default_max_runs(last)):
        return replace(step, next=None, ending=Ending.TOO_NOISY)
    return step


def _answer(first_slow: Floats, usable: Flags) -> Step:
    """Commits that no usable one tells apart stand or fall together."""
    last = len(usable) - 1
    groups = np.concatenate([[0], np.cumsum(usable)])
    of_group = np.bincount(groups, first_slow)
    members = np.flatnonzero(groups == np.argmax(of_group))
    suspects = range(max(int(members[0]), 1), min(int(members[-1]), last) + 1)
    elsewhere = float(first_slow[0] + first_slow[-1])
    likeliest = 1 + int(np.argmax(first_slow[1:-1]))
    leader = Step(
        first_slow, suspects=range(likeliest, likeliest + 1), probability=float(first_slow[likeliest])
    )
    if elsewhere >= SURE:
        return Step(first_slow, ending=Ending.ELSEWHERE, probability=elsewhere)
    if leader.probability >= SURE:
        return replace(leader, ending=Ending.FOUND)
    if of_group.max() >= SURE and suspects:
        share = float(first_slow[suspects.start : suspects.stop].sum())
        return Step(first_slow, ending=Ending.SKIPPED, suspects=suspects, probability=share)
    return leader


def _chance_to_build(usable: Flags, tried: Ints) -> Floats:
    """Broken commits come in stretches, so the neighbours of one are tried last."""
    places = np.arange(len(usable))
    broken = places[1:][~usable[1:]]
    chance = np.ones(len(usable))
    if len(broken):
        after = np.searchsorted(broken, places)
        neighbours = broken[np.clip([after - 1, after], 0, len(broken) - 1)]
        nearness = np.exp(-(np.abs(neighbours - places) - 1).clip(min=0) / max(BROKEN_REACH * len(usable), 1))
        chance = np.prod(1 - BROKEN_BESIDE * nearness, axis=0)
        chance[tried] = 1
    return chance
