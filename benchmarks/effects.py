"""How often an effect's interval holds the truth, and how often an interaction is found, on generated data.

python -m benchmarks.effects [--trials N] [--seed N]
"""

import argparse
import math
from dataclasses import dataclass

import numpy as np

from apps.stats.effects import PooledEffect, Shift, pool_effect, shift_of
from apps.stats.samples import Rule, Sample, SeriesKey
from apps.stats.verdicts import assess

RULE = Rule("higher")
EFFECT = math.log(0.95)
INTERACTION = math.log(0.90)
POINT_NOISE = 0.02


@dataclass(frozen=True)
class Design:
    """Pairs of configurations, half with one allocator and half with another."""

    pairs: int
    workloads: int
    levels: int
    runs: int
    # What all the points of one run share.
    run_noise: float
    # How much the true effect differs from pair to pair, for no recorded reason.
    pair_noise: float = 0.0


DESIGNS = [
    Design(pairs=2, workloads=2, levels=9, runs=1, run_noise=0.01),
    Design(pairs=6, workloads=4, levels=5, runs=1, run_noise=0.0),
    Design(pairs=6, workloads=4, levels=5, runs=1, run_noise=0.01),
    Design(pairs=6, workloads=4, levels=5, runs=1, run_noise=0.02),
    Design(pairs=4, workloads=4, levels=5, runs=10, run_noise=0.01),
    Design(pairs=6, workloads=1, levels=1, runs=1, run_noise=0.01),
    Design(pairs=8, workloads=4, levels=5, runs=1, run_noise=0.01, pair_noise=0.03),
]


def measure_pair(design: Design, effect: float, rng: np.random.Generator) -> Shift:
    keys = [SeriesKey(f"w{w}", "qps", 2**n) for w in range(design.workloads) for n in range(design.levels)]

    def side(level: float) -> Sample:
        noise = rng.normal(0, POINT_NOISE, (len(keys), design.runs))
        return Sample.of(1000 * np.exp(level + noise + rng.normal(0, design.run_noise, design.runs)))

    true = effect + rng.normal(0, design.pair_noise)
    shift, _ = shift_of(assess(keys, {"qps": RULE}, side(0), side(true)).rows)
    assert shift
    return shift


def trial(design: Design, rng: np.random.Generator) -> tuple[PooledEffect, PooledEffect]:
    """The same measurements with no interaction, and with one."""
    pairs = [measure_pair(design, EFFECT, rng) for _ in range(design.pairs)]
    others = {"allocator": [("glibc", "tcmalloc")[at % 2] for at in range(design.pairs)]}
    split = [Shift(pair.size + INTERACTION * (at % 2), pair.margin) for at, pair in enumerate(pairs)]
    return pool_effect(pairs, others, RULE), pool_effect(split, others, RULE)


def rates(design: Design, trials: int, seed: int) -> tuple[float, float, float]:
    """The shares of intervals that hold the truth, of false interactions, and of true ones found."""
    rng = np.random.default_rng(seed)
    outcomes = [
        (
            abs(plain.mean.size - EFFECT) <= plain.mean.margin,
            bool(plain.interactions),
            bool(split.interactions),
        )
        for plain, split in (trial(design, rng) for _ in range(trials))
    ]
    covered, false, found = np.mean(outcomes, axis=0).tolist()
    return covered, false, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(
        "| Pairs | Workloads × levels | Runs a side | Noise shared by a run | Spread between pairs "
        "| Intervals that hold the truth | False interactions | 10% interactions found |"
    )
    print("|---" * 8 + "|")
    for design in DESIGNS:
        shares = " | ".join(f"{share:.1%}" for share in rates(design, options.trials, options.seed))
        print(
            f"| {design.pairs} | {design.workloads} × {design.levels} | {design.runs} "
            f"| {design.run_noise:.0%} | {design.pair_noise:.0%} | {shares} |"
        )


if __name__ == "__main__":
    main()
