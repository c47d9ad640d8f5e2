"""How often paired rounds call a difference, on a generated host that drifts.

python -m benchmarks.paired_rounds [--trials N] [--seed N]

As `runner.sh ab` does, each trial asks for the verdict after every round, and stops at the first that is not
inconclusive. `unpaired` is the share that an ordinary comparison calls, given all the rounds of the limit.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from apps.stats.paired import MIN_ROUNDS, PAIRED_ALPHA, assess_rounds, critical_t
from apps.stats.samples import Floats, Rule, Sample, SeriesKey
from apps.stats.verdicts import Verdict, assess

RULES = {"qps": Rule("higher")}
# The standard deviation of the host's speed from round to round.
DRIFT = 0.20


@dataclass(frozen=True)
class Case:
    name: str
    change: float
    rounds: int
    # Of one run.
    noise: float = 0.01
    kind: str = "normal"
    levels: int = 1
    # How much slower the second run of each round is.
    second: float = 0.0


CASES = [
    Case("5% slower", -0.05, 8),
    Case("5% faster", 0.05, 8),
    Case("equal", 0, 8),
    Case("5% slower, 5 levels", -0.05, 8, levels=5),
    Case("5% slower, heavy tails", -0.05, 8, kind="heavy"),
    Case("5% slower, 3% noise", -0.05, 30, noise=0.03),
    Case("equal, 10% noise", 0, 30, noise=0.10),
    Case("equal, 10% noise, 5 levels", 0, 30, noise=0.10, levels=5),
    Case("equal, 5% noise, heavy tails", 0, 30, noise=0.05, kind="heavy"),
    Case("equal, 5% noise, two modes", 0, 30, noise=0.05, kind="modes"),
    Case("equal, the second run 5% slower", 0, 30, second=0.05),
]


def measured(case: Case, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Each side's rates, with a row for each level and a column for each round."""
    shape = (2, case.levels, case.rounds)
    own = {
        "normal": rng.normal(size=shape),
        "heavy": rng.standard_t(3, shape) / np.sqrt(3),
        "modes": rng.choice([-1, 1], shape) + rng.normal(0, 0.05, shape),
    }[case.kind]
    is_second = (np.arange(2)[:, None, None] + np.arange(case.rounds)) % 2
    old, new = 1000 * np.exp(rng.normal(0, DRIFT, case.rounds) + case.noise * own - case.second * is_second)
    return old, new * (1 + case.change)


def keys_of(values: Floats) -> list[SeriesKey]:
    return [SeriesKey("reads", "qps", 2**level) for level in range(len(values))]


def run_until_settled(old: Floats, new: Floats) -> tuple[Verdict | None, int]:
    """The verdict, and the rounds that it took."""
    for rounds in range(MIN_ROUNDS, old.shape[1] + 1):
        verdict = assess_rounds(keys_of(old), RULES, old[:, :rounds], new[:, :rounds]).verdict
        if verdict != Verdict.INCONCLUSIVE:
            break
    return verdict, rounds


def ever_outside(trials: int, rounds: int, rng: np.random.Generator) -> tuple[float, float]:
    """The share of equal sides whose 95% interval ever leaves out zero: ours, and the plain t-test's."""
    differences, n = rng.normal(size=(trials, rounds)), np.arange(MIN_ROUNDS, rounds + 1)
    sums, squares = (np.cumsum(differences**power, axis=1)[:, n - 1] for power in (1, 2))
    t = np.abs(sums) / np.sqrt(n * (squares - sums**2 / n) / (n - 1))
    ours, plain = critical_t(n, PAIRED_ALPHA), stdtrit(n - 1, 1 - PAIRED_ALPHA / 2)
    return float((t > ours).any(axis=1).mean()), float((t > plain).any(axis=1).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="a fifth as many where the limit is over 8")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(f"{'Case':32} limit trials", *(f"{name:>12}" for name in (*Verdict, "mean rounds", "unpaired")))
    for number, case in enumerate(CASES):
        rng = np.random.default_rng([options.seed, number])
        trials = [measured(case, rng) for _ in range(options.trials // (1 if case.rounds <= 8 else 5))]
        verdicts, rounds = zip(*(run_until_settled(*sides) for sides in trials), strict=True)
        plain = [assess(keys_of(old), RULES, Sample.of(old), Sample.of(new)).verdict for old, new in trials]
        called = (plain.count(Verdict.REGRESSION) + plain.count(Verdict.IMPROVEMENT)) / len(trials)
        shares = " ".join(f"{verdicts.count(one) / len(trials):12.1%}" for one in Verdict)
        head = f"{case.name:32} {case.rounds:5} {len(trials):6}"
        print(f"{head} {shares} {np.mean(rounds):12.1f} {called:12.1%}", flush=True)
    ours, t_test = ever_outside(20_000, 100, np.random.default_rng(options.seed))
    print(f"In 100 rounds of equal sides, an interval ever leaves out zero in {ours:.1%} of 20,000 trials.")
    print(f"A plain t-test's does in {t_test:.1%}.")


if __name__ == "__main__":
    main()
