"""Gunther's Universal Scalability Law: X(N) = λN ÷ (1 + σ(N−1) + κN(N−1))."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

# Three parameters, and two levels more to show whether they fit.
MIN_LEVELS = 5
# The typical distance of the points from the curve, beyond which the law does not describe the sweep.
MAX_ERROR = 0.10
# A peak more than this many times beyond the highest level measured is a guess.
MAX_REACH = 2
# Gauss-Newton starts from a close guess, and a good fit has settled after three steps.
STEPS = 5
# Which of 1/λ, σ/λ and κ/λ are free, the others being zero. The best of these that has no negative
# parameter is the solution under σ, κ ≥ 0.
_FREE = np.array([[1, 1, 1], [1, 1, 0], [1, 0, 1], [1, 0, 0]], dtype=np.float64)
_FIXED = np.eye(3) * (1 - _FREE)[:, None, :]


@dataclass(frozen=True)
class ScalabilityFit:
    # λ: the throughput of one client.
    per_client: float
    # σ: the share of the work that queues for something shared.
    contention: float
    # κ: the cost of each pair of clients agreeing.
    coherency: float
    # The typical distance of the measured points from the curve.
    error_pct: float
    # Where the curve turns down; null if it does not, in or near the measured range.
    peak_concurrency: float | None

    def throughput(self, clients: float) -> float:
        slowdown = 1 + (clients - 1) * (self.contention + self.coherency * clients)
        return self.per_client * clients / slowdown


class Bottleneck(StrEnum):
    """Which part of the law moved between two sweeps."""

    PER_QUERY = "per_query"
    CONTENTION = "contention"
    BOTH = "both"


def fit_scalability(levels: Sequence[int], throughputs: Sequence[float]) -> ScalabilityFit | None:
    """Least squares on logs. None where the levels are too few or the law fits them poorly."""
    if len(set(levels)) < MIN_LEVELS or min(levels) < 1 or min(throughputs) <= 0:
        return None
    clients = np.array(levels, np.float64)
    top = max(throughputs)
    # The time of one query is linear in these terms.
    terms = np.stack([np.ones_like(clients), clients - 1, clients * (clients - 1)], axis=1)
    try:
        with np.errstate(all="raise", under="ignore"):
            (alone, queueing, agreeing), squares = _fit_logs(terms, clients / (np.array(throughputs) / top))
            per_client, contention, coherency = top / alone, queueing / alone, agreeing / alone
    except (FloatingPointError, np.linalg.LinAlgError):
        return None
    error = math.sqrt(squares / (len(levels) - 3))
    if error > MAX_ERROR:
        return None
    turns = 0 < 1 - contention < coherency * (MAX_REACH * max(levels)) ** 2
    peak = math.sqrt((1 - contention) / coherency) if turns else None
    return ScalabilityFit(float(per_client), float(contention), float(coherency), 100 * error, peak)


def bottleneck(
    fast: ScalabilityFit, slow: ScalabilityFit, levels: Sequence[int], least: float
) -> Bottleneck | None:
    """Split a loss into the part that the fewest clients see, and what the most clients lose on top of it.

    The first is λ's; the second is that of σ and κ, which only together are well measured. A part counts if
    it exceeds the log ratio `least` and the fits' errors.
    """
    few, many = (math.log(fast.throughput(n) / slow.throughput(n)) for n in (min(levels), max(levels)))
    bar = max(least, math.hypot(fast.error_pct, slow.error_pct) / 100)
    if many - few > bar:
        return Bottleneck.BOTH if few > bar else Bottleneck.CONTENTION
    return Bottleneck.PER_QUERY if few > bar else None


def _fit_logs(terms: NDArray[np.float64], times: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """The weights ≥ 0 for which log(terms @ weights) is nearest log(times), and the sum of squares left."""
    scale = np.abs(terms / times[:, None]).max(axis=0)
    terms, fitted = terms / scale, times
    for _ in range(STEPS):
        weights = _non_negative(terms / fitted[:, None], 1 + np.log(times / fitted))
        fitted = terms @ weights
    return weights / scale, float(np.sum(np.log(times / fitted) ** 2))


def _non_negative(terms: NDArray[np.float64], target: NDArray[np.float64]) -> NDArray[np.float64]:
    free = terms * _FREE[:, None, :]
    turned = free.transpose(0, 2, 1)
    weights = np.linalg.solve(turned @ free + _FIXED, (turned @ target)[..., None])[..., 0]
    squares = np.sum((weights @ terms.T - target) ** 2, axis=1)
    best: NDArray[np.float64] = weights[np.where((weights >= 0).all(axis=1), squares, np.inf).argmin()]
    return best
