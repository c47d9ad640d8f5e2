"""What it costs to judge one run against 100 earlier ones.

python -m benchmarks.judging

It counts this process's CPU, which on SQLite includes the database's.
"""

import time

import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.scratch_project import ScratchProject

EARLIER_RUNS = 100
RUNS = {"no change": 1.0, "opens an alert": 0.9, "confirms it": 0.9, "is still slow": 0.9}


def main() -> None:
    rng = np.random.default_rng(1)
    print("| Series | The run | CPU, ms | Queries |\n|---|---|---|---|")
    for series in (10, 1000):
        project = ScratchProject(f"series-{series}")
        project.upload(rng.lognormal(7, 0.02, (series, EARLIER_RUNS)))
        project.project.runs.update(analysed_at=timezone.now(), verdict="no_change")
        for name, factor in RUNS.items():
            project.upload(factor * rng.lognormal(7, 0.02, (series, 1)))
            with CaptureQueriesContext(connection) as queries:
                started = time.process_time()
                project.judge()
                spent = time.process_time() - started
            print(f"| {series:,} | {name} | {1000 * spent:.0f} | {len(queries)} |")


if __name__ == "__main__":
    main()
