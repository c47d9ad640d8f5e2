"""Runs for tests, in the shape of a JSON upload."""

import json
import math
import random
from datetime import UTC, datetime, timedelta

from apps.formats.source import Source
from apps.results.ingest import ingest
from benchsite.demo.studies import study_file

START = datetime.now(UTC).replace(hour=2, minute=0, second=0, microsecond=0) - timedelta(days=200)
LEVELS = (1, 8, 32, 128, 256)


def day(number):
    return (START + timedelta(days=number)).isoformat()


def nightly(number, factor=1.0, workloads=4, noise=0.01, **tags):
    """A night's sweeps at `factor` times the usual speed, with noise seeded by the night and the tags."""
    draw = random.Random(json.dumps([number, tags], sort_keys=True))

    def result(workload, level):
        qps = factor * 900 * (workload + 1) * math.sqrt(level) * draw.lognormvariate(0, noise)
        return {"workload": f"workload-{workload}", "concurrency": level, "metrics": {"qps": qps}}

    return {
        "started_at": day(number),
        "tags": {"hardware": "box", "kernel": "6.1"} | tags,
        "results": [result(workload, level) for workload in range(workloads) for level in LEVELS],
    }


def single(number, **metrics):
    """A run of one workload, with no concurrency."""
    return nightly(number) | {"tags": {"hardware": "box"}, "results": [{"workload": "w", "metrics": metrics}]}


def store(project, *runs, **fields):
    """Store runs without judging them, and return their rows."""
    return ingest(project, [Source(json.dumps({"runs": runs}).encode())], fields).runs


def study(project, name):
    """Store a published study without judging it, and return its runs."""
    return ingest(project, [study_file(name)], {}).runs
