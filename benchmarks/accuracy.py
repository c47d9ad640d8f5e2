"""How often change points and single comparisons are right, on generated data.

python -m benchmarks.accuracy [--seed N] [--histories N] [--comparisons N]
"""

import argparse
from collections import Counter

import numpy as np
from numpy.random import Generator

from apps.stats.changes import change_points
from apps.stats.samples import Rule, Sample, SeriesKey
from apps.stats.verdicts import Verdict, assess
from benchmarks.histories import NOISES, history

# A change point counts as found within this many runs of the true one.
MARGIN = 5
KEYS = [SeriesKey(f"w{workload}", "qps", level) for workload in range(16) for level in (1, 8, 32, 128, 256)]
POINT_NOISE = 0.02
LOSSES = {"none": slice(0), "everywhere": slice(None), "one workload": slice(5)}


def score_changes(rng: Generator, noise: str, histories: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    for _ in range(histories):
        values, truth = history(rng, noise)
        found = [change.index for change in change_points(values)]
        tally.update(true=len(truth), found=len(found))
        if not truth:
            tally.update(flat=len(values), false=len(found))
        for change in truth:
            if near := [index for index in found if abs(index - change) <= MARGIN]:
                found.remove(near[0])
                tally["hits"] += 1
    return tally


def share_called(rng: Generator, runs: int, shared: float, loss: slice, comparisons: int) -> float:
    called = 0
    for _ in range(comparisons):
        values = np.exp(rng.normal(0, POINT_NOISE, (len(KEYS), runs + 1)) + rng.normal(0, shared, runs + 1))
        values[loss, -1] *= 0.9
        sides = Sample.of(values[:, :-1]), Sample.of(values[:, -1:])
        called += assess(KEYS, {"qps": Rule("higher")}, *sides).verdict == Verdict.REGRESSION
    return called / comparisons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--histories", type=int, default=300, help="for each kind of noise")
    parser.add_argument("--comparisons", type=int, default=300, help="for each cell")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    print("| Noise | F1 | False changes per 1,000 flat points |\n|---|---|---|")
    tallies = {noise: score_changes(rng, noise, options.histories) for noise in NOISES}
    for name, tally in (tallies | {"all": sum(tallies.values(), Counter())}).items():
        f1, false = 2 * tally["hits"] / (tally["true"] + tally["found"]), tally["false"] / tally["flat"]
        print(f"| {name} | {f1:.3f} | {1000 * false:.2f} |")

    print("\n| Baseline runs | Shared noise | No loss | 10% everywhere | 10% in one workload |")
    print("|---|---|---|---|---|")
    for runs in (1, 4, 10):
        for shared in (0, 0.01):
            shares = (share_called(rng, runs, shared, loss, options.comparisons) for loss in LOSSES.values())
            print(f"| {runs} | {shared:.0%} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
