"""Seeded histories whose changes are known, for the benchmarks of accuracy."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from apps.stats.samples import Floats

RUNS_A_DAY = 6


def _autocorrelated(rng: Generator, runs: int) -> Floats:
    rho, noise = rng.uniform(0.3, 0.7), rng.normal(size=runs)
    for run in range(1, runs):
        noise[run] = rho * noise[run - 1] + np.sqrt(1 - rho**2) * noise[run]
    return noise


def _daily_cycle(rng: Generator, runs: int) -> Floats:
    phase = 2 * np.pi * (np.arange(runs) / RUNS_A_DAY + rng.random())
    return np.asarray(np.sin(phase) + rng.normal(0, 0.7, runs))


def _changing_spread(rng: Generator, runs: int) -> Floats:
    quiet = (np.arange(runs) < rng.integers(runs // 4, 3 * runs // 4)) ^ (rng.random() < 0.5)
    return rng.normal(size=runs) * np.where(quiet, 0.45, 1.35)


# Each has a standard deviation of about 1, outliers and creep aside.
NOISES: dict[str, Callable[[Generator, int], Floats]] = {
    "Gaussian": lambda rng, runs: rng.normal(size=runs),
    "heavy-tailed": lambda rng, runs: rng.standard_t(3, runs) / np.sqrt(3),
    "two modes": lambda rng, runs: rng.normal(0, 0.4, runs) + 2 * (rng.random(runs) < 0.3),
    "autocorrelated": _autocorrelated,
    "quantised": lambda rng, runs: 1.5 * np.round(rng.normal(size=runs) / 1.5),
    "outliers": lambda rng, runs: rng.normal(size=runs) + (rng.random(runs) < 0.03) * rng.normal(0, 12, runs),
    "changing spread": _changing_spread,
    "daily cycle": _daily_cycle,
    "creep of one deviation": lambda rng, runs: rng.normal(size=runs) + np.linspace(0, 1, runs),
}


def history(rng: Generator, noise: str) -> tuple[Floats, list[int]]:
    """60 to 150 values at 0.3 to 5% noise, and the index after each change. Two in five are flat.

    A step is 2.5 to 10 deviations, at least 3%, and at least 8 runs from the next one and from the ends.
    """
    runs, sigma = int(rng.integers(60, 151)), np.exp(rng.uniform(np.log(0.003), np.log(0.05)))
    logs = sigma * NOISES[noise](rng, runs)
    steps = int(rng.choice(4, p=[0.4, 0.3, 0.15, 0.15]))
    changes = sorted(rng.choice(np.arange(10, runs - 8, 8), steps, replace=False).tolist())
    for change in changes:
        logs[change:] += rng.choice([-1, 1]) * max(sigma * rng.uniform(2.5, 10), 0.03)
    return 1000 * np.exp(logs), changes
