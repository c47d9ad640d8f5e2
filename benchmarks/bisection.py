"""How often a bisection names the right commit, and in how many runs, on generated data.

python -m benchmarks.bisection [--trials N] [--cases N] [--seed N]
"""

import argparse
from dataclasses import dataclass

import numpy as np

from apps.stats.bisection.scores import expectation, gauge_of
from apps.stats.bisection.search import Ending, Search, next_step
from apps.stats.samples import Floats

COMMITS = 64
RUNS_BEFORE = 20
LEAST_LOSS = 0.02


@dataclass(frozen=True)
class Case:
    name: str
    loss: float
    noise: float
    # The slow runs that the history has when the bisection starts.
    runs_after: int = 3
    history: bool = True
    # The bisection's machine, against the history's.
    speed: float = 1.0
    # The share of runs that are 5% to 30% slow for no reason.
    strays: float = 0.0
    # So many neighbouring commits do not build.
    broken: int = 0
    # "commit", or something that no single commit explains: "host", "nothing" or "drift".
    cause: str = "commit"


CASES = [
    Case("10% loss, 1% noise", 0.10, 0.01),
    Case("5% loss, 2% noise", 0.05, 0.02),
    Case("the same, after one slow night", 0.05, 0.02, runs_after=1),
    Case("the same, on a machine 30% faster", 0.05, 0.02, speed=1.3),
    Case("2% loss, 2% noise", 0.02, 0.02),
    Case("10%, 1%; one run in 20 strays", 0.10, 0.01, strays=0.05),
    Case("10%, 1%; 12 commits do not build", 0.10, 0.01, broken=12),
    Case("10%, 1%; no history", 0.10, 0.01, history=False),
    Case("5%, 2%; the host slowed", 0.05, 0.02, cause="host"),
    Case("5%, 2%; the loss is gone", 0.05, 0.02, cause="nothing"),
    Case("10%, 1%; spread over all commits", 0.10, 0.01, cause="drift"),
]


@dataclass(frozen=True)
class Trial:
    # "right", "wrong" or "unsure".
    outcome: str
    runs: int
    skips: int


def measured(case: Case, share_of_loss: Floats, rng: np.random.Generator) -> Floats:
    """A row of rates."""
    count = len(share_of_loss)
    stray = np.where(rng.random(count) < case.strays, rng.uniform(0.7, 0.95, count), 1)
    return np.array([1000 * (1 - case.loss * share_of_loss) * rng.normal(1, case.noise, count) * stray])


def bisect(case: Case, rng: np.random.Generator) -> Trial:
    culprit, first_broken = int(rng.integers(1, COMMITS + 1)), int(rng.integers(1, COMMITS - case.broken))
    places = np.arange(COMMITS + 1.0)
    shares = {"commit": 1.0 * (places >= culprit), "host": places**0, "nothing": 0 * places}
    share = np.asarray(shares.get(case.cause, places / COMMITS), float)
    before = measured(case, np.zeros(RUNS_BEFORE * case.history), rng)
    after = measured(case, np.ones(case.runs_after * case.history), rng)
    values, tried, skipped = np.empty((1, 0)), list[int](), set[int]()
    while True:
        gauge = gauge_of(before, after, values, worse=-1)
        expected = expectation(gauge.scores(before), gauge.scores(after), LEAST_LOSS)
        search = Search(COMMITS, tried, gauge.scores(values).tolist(), skipped, same_tags=case.speed == 1)
        step = next_step(search, expected)
        if step.next is None:
            break
        if first_broken <= step.next < first_broken + case.broken:
            skipped.add(step.next)
        else:
            tried.append(step.next)
            values = np.hstack([values, case.speed * measured(case, share[[step.next]], rng)])
    if step.ending == Ending.ELSEWHERE:
        right = case.cause in ("host", "nothing")
    else:
        right = case.cause == "commit" and culprit in step.suspects
    outcome = "unsure" if step.ending == Ending.TOO_NOISY else "right" if right else "wrong"
    return Trial(outcome, len(tried), len(skipped))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=len(CASES), help="only the first so many")
    options = parser.parse_args()
    print(f"{'Case':36} {'right':>7} {'unsure':>7} {'wrong':>7} {'runs':>6} {'most':>5} {'skips':>6}")
    for number, case in enumerate(CASES[: options.cases]):
        rng = np.random.default_rng([options.seed, number])
        trials = [bisect(case, rng) for _ in range(options.trials)]
        outcomes, runs = [trial.outcome for trial in trials], [trial.runs for trial in trials]
        shares = " ".join(f"{outcomes.count(one) / len(trials):7.1%}" for one in ("right", "unsure", "wrong"))
        skips = np.mean([trial.skips for trial in trials])
        print(f"{case.name:36} {shares} {np.mean(runs):6.1f} {max(runs):5} {skips:6.1f}", flush=True)


if __name__ == "__main__":
    main()
