"""Scores the detection on histories of your own, which nobody needs to have labelled.

python -m benchmarks.real_histories FOLDER [--seeds 1,2]

Each .json file in the folder is one history, oldest run first, with null for a run that lacks a series:

    {"better": "lower", "series": {"parse": [10.1, 10.3, null, 9.9], "render": [4.0, 4.1, 4.0, 4.2]}}

What came afterwards is the judge. An alert is false if its loss did not last. A clear loss is a step of 5%
with no overlap between the ten runs on either side. In a copy, one series after another is made 10% worse.
"""

import argparse
import json
import math
import random
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from apps.stats.samples import Floats, SeriesKey
from apps.stats.verdicts import Verdict
from benchmarks.replaying import Alert, Lived, live_through

# The first runs are not scored; nor are the last, since nothing shows whether their losses last.
WARM_UP = 20
# So many values on either side show a step, a loss must be told within so many runs, and an alert that has
# stood for so many is accepted.
SPAN = 10
# By so many runs an alert may misdate its loss.
SLACK = 3
PLANTED, PLANT_EVERY = 1.10, 20


@dataclass(frozen=True)
class History:
    names: list[str]
    table: Floats
    better: str

    @classmethod
    def read(cls, path: Path) -> "History":
        stored = json.loads(path.read_text())
        if not isinstance(stored, dict) or not {"series", "better"} <= stored.keys():
            raise SystemExit(f"{path} is no history: it needs the keys `series` and `better`.")
        width = max(map(len, stored["series"].values()))
        rows = [
            [value or np.nan for value in row] + [np.nan] * (width - len(row))
            for row in stored["series"].values()
        ]
        return cls(list(stored["series"]), np.array(rows, float), stored["better"])

    def lived(self) -> Lived:
        return live_through(
            self.table, [SeriesKey(name, "value", None) for name in self.names], self.better, SPAN
        )

    def steps(self, row: int, run: int, size: float, agreeing: float) -> bool:
        """Whether the medians on either side of a run differ by `size`, and that share of pairs agrees."""
        badness = np.log(self.table[row]) * (1 if self.better == "lower" else -1)
        before, after = (part[~np.isnan(part)] for part in np.split(badness, [max(run, 0)]))
        before, after = before[-SPAN:], after[:SPAN]
        if min(len(before), len(after)) < SPAN / 2 or np.mean(after[:, None] > before) < agreeing:
            return False
        return bool(np.median(after) - np.median(before) >= math.log1p(size))

    def lasted(self, alert: Alert) -> bool:
        row = self.names.index(alert.workload)
        return any(self.steps(row, alert.since + shift, 0.015, 0.8) for shift in range(-SLACK, SLACK + 1))

    def clear_losses(self) -> list[int]:
        found: list[int] = []
        for run in range(WARM_UP, self.table.shape[1] - SPAN):
            rows = np.flatnonzero(~np.isnan(self.table[:, run])).tolist()
            if (not found or run - found[-1] > SLACK) and any(self.steps(row, run, 0.05, 1) for row in rows):
                found.append(run)
        return found

    def planted(self, seed: int) -> tuple["History", list[tuple[int, str]]]:
        draw, table, plants = random.Random(seed), self.table.copy(), []
        for start in range(WARM_UP + 5, table.shape[1] - 2 * SPAN, PLANT_EVERY):
            run = start + draw.randrange(5)
            sides = (~np.isnan(table[:, run - SPAN : run + SPAN])).reshape(len(table), 2, SPAN).sum(axis=2)
            if rows := np.flatnonzero(sides.min(axis=1) >= 0.8 * SPAN).tolist():
                row = draw.choice(rows)
                table[row, run:] *= PLANTED if self.better == "lower" else 1 / PLANTED
                plants.append((run, self.names[row]))
        return replace(self, table=table), plants


def score(history: History, seeds: list[int]) -> Counter[str]:
    lived, losses = history.lived(), history.clear_losses()
    scored = range(WARM_UP, history.table.shape[1] - SPAN)
    real = [alert.told_at for alert in lived.alerts if history.lasted(alert)]
    quiet = [run for run in scored if not any(-SLACK <= run - at < SPAN + SLACK for at in (*losses, *real))]
    tally = Counter(
        runs=len(scored),
        false=sum(alert.told_at in scored and not history.lasted(alert) for alert in lived.alerts),
        quiet=len(quiet),
        red=sum(lived.verdicts.get(run) == Verdict.REGRESSION for run in quiet),
        unchanged=sum(lived.verdicts.get(run) == Verdict.NO_CHANGE for run in quiet),
        losses=len(losses),
        losses_told=sum(any(-SLACK <= at - run <= SPAN for at in real) for run in losses),
    )
    for copy, plants in map(history.planted, seeds):
        alerts = copy.lived().alerts
        told = [
            any(one.workload == name and 0 <= one.told_at - run <= SPAN for one in alerts)
            for run, name in plants
        ]
        tally.update(plants=len(plants), plants_told=sum(told))
    return tally


def _row(name: str, tally: Counter[str]) -> str:
    quiet = max(tally["quiet"], 1)
    return (
        f"| {name} | {100 * tally['false'] / max(tally['runs'], 1):.2f} | {tally['red'] / quiet:.1%} "
        f"| {tally['unchanged'] / quiet:.0%} | {tally['losses_told']} of {tally['losses']} "
        f"| {tally['plants_told']} of {tally['plants']} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", default="1", help="one planted copy for each")
    options = parser.parse_args()
    if not (paths := sorted(options.folder.glob("*.json"))):
        parser.error(f"{options.folder} holds no .json file")
    print("| History | False alerts in 100 runs | Quiet runs that fail CI | That read no change ", end="")
    print("| Clear losses told | Planted losses told |")
    print("|---|--:|--:|--:|--:|--:|")
    total: Counter[str] = Counter()
    for path in paths:
        tally = score(History.read(path), [int(seed) for seed in options.seeds.split(",") if seed])
        total.update(tally)
        print(_row(path.stem, tally), flush=True)
    print(_row("all", total))


if __name__ == "__main__":
    main()
