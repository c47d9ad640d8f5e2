"""How alerts behave night after night, through the product's own detection.

python -m benchmarks.alert_life [--seed N] [--nights N] [--trials N]
"""

import argparse
from statistics import median

import numpy as np
from numpy.random import Generator

from apps.stats.samples import Floats
from apps.stats.verdicts import Verdict
from benchmarks.accuracy import KEYS
from benchmarks.histories import NOISES
from benchmarks.replaying import Lived, live_through

SERIES = len(KEYS)
POINT_NOISE, SHARED_NOISE = 0.02, 0.005
QUIET_NIGHTS = 12
# Each loss, as the factor of every night after the quiet ones, and the series that it strikes.
LOSSES = {
    "10% everywhere": (np.full(4, 0.9), slice(None)),
    "10% in one workload": (np.full(4, 0.9), slice(5)),
    "3% everywhere": (np.full(24, 0.97), slice(None)),
    "0.3% more each night": (0.997 ** np.arange(1, 41), slice(None)),
}


def nights(rng: Generator, noise: str, count: int) -> Floats:
    own = np.array([NOISES[noise](rng, count) for _ in range(SERIES)])
    return np.asarray(1000 * np.exp(POINT_NOISE * own + SHARED_NOISE * NOISES[noise](rng, count)))


def judged(table: Floats) -> Lived:
    return live_through(table, KEYS, "higher")


def print_false_alerts(rng: Generator, count: int) -> None:
    print(f"| Noise | Alerts in {count} nights | Ever confirmed | Read no change |\n|---|--:|--:|--:|")
    for noise in NOISES:
        lived = judged(nights(rng, noise, count))
        confirmed, unchanged = (
            sum(loss.confirmed for loss in lived.losses),
            [*lived.verdicts.values()].count(Verdict.NO_CHANGE),
        )
        print(f"| {noise} | {len(lived.alerts)} | {confirmed} | {unchanged / count:.0%} |", flush=True)


def print_losses(rng: Generator, trials: int) -> None:
    print(
        f"\n| Loss, {trials} trials | Caught | At the first run | Median runs to alert | Exactly one alert |"
    )
    print("|---|---|---|---|---|")
    for name, (factors, series) in LOSSES.items():
        delays, single = [], 0
        for _ in range(trials):
            table = nights(rng, "Gaussian", QUIET_NIGHTS + len(factors))
            table[series, QUIET_NIGHTS:] *= factors
            told = (alert.told_at - QUIET_NIGHTS + 1 for alert in judged(table).alerts)
            opened = [run for run in told if run > 0]
            delays += opened[:1]
            single += len(opened) == 1
        print(
            f"| {name} | {len(delays)} | {delays.count(1)} | {median(delays or [0]):g} | {single} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--nights", type=int, default=200, help="for each kind of noise")
    parser.add_argument("--trials", type=int, default=20, help="for each kind of loss")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print_false_alerts(rng, options.nights)
    print_losses(rng, options.trials)


if __name__ == "__main__":
    main()
