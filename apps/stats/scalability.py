"""Gunther's Universal Scalability Law: X(N) = λN ÷ (1 + σ(N−1) + κN(N−1))."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from apps.stats.samples import Floats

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
    return fit_each([(levels, throughputs)])[0]


def fit_each(sweeps: Sequence[tuple[Sequence[int], Sequence[float]]]) -> list[ScalabilityFit | None]:
    """`fit_scalability` of many. Those of one length are solved together, at little more than one's cost."""
    of_length = defaultdict(list)
    for at, (levels, throughputs) in enumerate(sweeps):
        if len(set(levels)) >= MIN_LEVELS and min(levels) >= 1 and min(throughputs) > 0:
            of_length[len(levels)].append(at)
    fits: dict[int, ScalabilityFit | None] = {}
    for places in of_length.values():
        clients, rates = np.array([sweeps[at] for at in places], np.float64).swapaxes(0, 1)
        top = rates.max(axis=1, keepdims=True)
        # The time of one query is linear in these terms.
        terms = np.stack([np.ones_like(clients), clients - 1, clients * (clients - 1)], axis=2)
        with np.errstate(all="ignore"):
            weights, error = _fit_logs(terms, clients / (rates / top))
            parameters = np.column_stack([top, weights[:, 1:]]) / weights[:, :1]
        table = np.column_stack([parameters, error, clients.max(axis=1)]).tolist()
        fits |= {at: _checked(*row) for at, row in zip(places, table, strict=True)}
    return [fits.get(at) for at in range(len(sweeps))]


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


def _checked(
    per_client: float, contention: float, coherency: float, error: float, most_clients: float
) -> ScalabilityFit | None:
    if not (error <= MAX_ERROR and math.isfinite(per_client + contention + coherency)):
        return None
    turns = 0 < 1 - contention < coherency * (MAX_REACH * most_clients) ** 2
    peak = math.sqrt((1 - contention) / coherency) if turns else None
    return ScalabilityFit(per_client, contention, coherency, 100 * error, peak)


def _fit_logs(terms: Floats, times: Floats) -> tuple[Floats, Floats]:
    """For each sweep, the weights ≥ 0 for which log(terms @ weights) is nearest log(times), and the error."""
    scale = np.abs(terms / times[..., None]).max(axis=1)
    terms, fitted = terms / scale[:, None, :], times
    for _ in range(STEPS):
        weights = _non_negative(terms / fitted[..., None], 1 + np.log(times / fitted))
        fitted = (terms @ weights[..., None])[..., 0]
    return weights / scale, np.sqrt(np.sum(np.log(times / fitted) ** 2, axis=1) / (times.shape[1] - 3))


def _non_negative(terms: Floats, target: Floats) -> Floats:
    """The axes are the sweep, the choice of free parameters, the level and the parameter."""
    free, wanted = terms[:, None] * _FREE[:, None, :], target[:, None, :, None]
    turned = free.swapaxes(2, 3)
    normal = turned @ free + _FIXED
    # One system with no solution must not fail the others.
    solvable = (np.abs(np.linalg.det(normal)) > 0)[..., None, None]
    weights = np.where(
        solvable, np.linalg.solve(np.where(solvable, normal, np.eye(3)), turned @ wanted), np.nan
    )
    squares = np.sum((free @ weights - wanted) ** 2, axis=(2, 3))
    best = np.where((weights >= 0).all(axis=(2, 3)), squares, np.inf).argmin(axis=1)
    return weights[np.arange(len(terms)), best, :, 0]
