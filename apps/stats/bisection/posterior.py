"""How likely each commit is to be the first slow one, and how much a run of each would tell.

The model: commits before the first slow one measure at a fast level, and the others at a slow level, with
normal noise and now and then a stray run. Both levels and the noise are unknown. The history gives their
priors, which have wide tails, since the machine may differ from that of the history. They are summed out on a
lattice of levels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, logsumexp

from apps.stats.bisection.scores import Expectation
from apps.stats.samples import Floats, Ints

# The noise is one of these multiples of the expected one. Any of them has at least this weight.
NOISE_MULTIPLES = np.array([0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0])
LEAST_NOISE_WEIGHT = 0.005
# The most degrees of freedom that the history is trusted with.
MAX_DF = 20.0
# Noise counts as at least this share of the loss: innocent commits differ a little too.
NOISE_FLOOR = 1 / 12
# A loss smaller than this share of the expected one is not the loss that is sought.
LEAST_LOSS = 0.45
# The share of runs that stray far from their level.
STRAY = 0.02
# The chance that the loss has another size here than in the history.
OTHER_LOSS = 0.1
# How far another machine's level may lie from the history's.
OTHER_LEVEL_SPREAD = 0.5
# The lattice reaches this many losses to either side of the history, and of the runs.
REACH = 2.5
MAX_LEVELS_A_SIDE = 80


@dataclass(frozen=True)
class Posterior:
    # For each commit, the probability that it is the first slow one; and last, that none is slow.
    first_slow: Floats
    # For each commit, what one more run of it is expected to tell about that, in nats.
    gain: Floats


def posterior_of(
    prior: Floats, tried: Ints, scores: Floats, expected: Expectation, same_level: float
) -> Posterior:
    """`prior` is like `first_slow`. `same_level` is the chance that the history's level holds."""
    noise = max(expected.noise, NOISE_FLOOR * expected.loss)
    levels = _lattice(scores, expected, noise)
    sigmas = noise * NOISE_MULTIPLES[:, None, None]
    width = max(expected.loss, 3 * noise)
    order = np.argsort(tried)
    # Commits with no run between them share a likelihood. In case k, the first k runs in order are fast.
    cases, case_of = np.unique(np.searchsorted(tried[order], np.arange(len(prior))), return_inverse=True)
    # These tables run over noise, case and level.
    running = np.cumsum(np.log(_density(scores[order, None] - levels, sigmas, width)), axis=1)
    running = np.concatenate([np.zeros((len(sigmas), 1, len(levels))), running], axis=1)
    (fast, fast_scale), (slow, slow_scale) = map(
        _scaled, (running[:, cases], running[:, -1:] - running[:, cases])
    )
    pairs = _pairs_of_levels(levels, expected, noise, same_level)
    fast, slow = fast * (slow @ pairs.T), slow * (fast @ pairs)
    sums = fast.sum(axis=2) + np.finfo(float).tiny
    evidence = np.log(sums) + fast_scale + slow_scale + np.log(_noise_weights(expected.noise_df))[:, None]
    of_case = logsumexp(evidence, axis=0)
    first_slow = prior * np.exp((of_case - of_case[case_of][prior > 0].max()).clip(max=0))[case_of]
    first_slow /= first_slow.sum()

    # What the next run would measure in each case, were its commit fast and were it slow.
    shares = (np.exp(evidence - of_case) / sums)[:, :, None]
    spread = _density(levels[:, None] - levels, sigmas, width)
    spread /= spread.sum(axis=2, keepdims=True)
    if_fast, if_slow = (((side * shares) @ spread).sum(axis=0) for side in (fast, slow))
    return Posterior(first_slow, _gain(first_slow, case_of, if_fast, if_slow))


def _gain(first_slow: Floats, case_of: Ints, if_fast: Floats, if_slow: Floats) -> Floats:
    """The mutual information of a run's score and the first slow commit."""

    def averaged(fast: Floats, slow: Floats) -> Floats:
        weights = first_slow[:, None]
        turned = np.cumsum(weights * (slow - fast)[case_of], axis=0)[:-1]
        return np.asarray((weights * fast[case_of]).sum(axis=0) + turned)

    own = averaged(*(entr(side).sum(axis=1, keepdims=True) for side in (if_fast, if_slow)))
    return np.asarray(entr(averaged(if_fast, if_slow).clip(min=0)).sum(axis=1) - own[:, 0])


def _lattice(scores: Floats, expected: Expectation, noise: float) -> Floats:
    reach = REACH * expected.loss + 2 * noise
    step = max(min(noise / 2.5, expected.loss / 5), reach / MAX_LEVELS_A_SIDE)
    around = np.arange(-round(reach / step), round(reach / step) + 1)
    middles = [expected.loss / 2, *([np.median(scores) - expected.level] if len(scores) else [])]
    steps = np.unique(np.concatenate([around + np.round(middle / step) for middle in middles]))
    return np.asarray(expected.level + step * steps)


def _pairs_of_levels(levels: Floats, expected: Expectation, noise: float, same_level: float) -> Floats:
    """The prior of each fast level, down the rows, with each slow one."""
    off, loss = levels - expected.level, levels - levels[:, None]
    fast = _cauchy(off, max(OTHER_LEVEL_SPREAD, expected.loss))
    if np.isfinite(expected.level_error):
        # The machine drifts a little in any case, and further now and then.
        near = _normal(off, np.hypot(expected.level_error, noise / 4))
        drifted = _normal(off, max(2 * noise, expected.loss / 2))
        fast = same_level * (0.9 * near + 0.1 * drifted) + (1 - same_level) * fast
    size = _normal(loss - expected.loss, expected.loss)
    if np.isfinite(expected.loss_error):
        near = _normal(loss - expected.loss, np.hypot(expected.loss_error, expected.loss / 10))
        size = (1 - OTHER_LOSS) * near + OTHER_LOSS * size
    return np.asarray(fast[:, None] * size * (loss >= LEAST_LOSS * expected.loss))


def _noise_weights(df: float) -> Floats:
    """The inverse chi-squared distribution, over the logarithm of the noise."""
    weights = np.exp(min(df, MAX_DF) * (0.5 - np.log(NOISE_MULTIPLES) - 0.5 / NOISE_MULTIPLES**2))
    return np.asarray(weights / weights.sum() + LEAST_NOISE_WEIGHT)


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    """Their exponentials over each row's largest, and the logarithm of that."""
    largest = logs.max(axis=2)
    return np.exp(logs - largest[:, :, None]), largest


def _density(off: Floats, sigmas: Floats, width: float) -> Floats:
    return (1 - STRAY) * _normal(off, sigmas) + STRAY * _cauchy(off, width)


def _normal(off: Floats, sigma: Floats | float) -> Floats:
    return np.asarray(np.exp(-0.5 * np.minimum((off / sigma) ** 2, 200)) / (sigma * np.sqrt(2 * np.pi)))


def _cauchy(off: Floats, width: float) -> Floats:
    return np.asarray(width / (np.pi * (width**2 + off**2)))
