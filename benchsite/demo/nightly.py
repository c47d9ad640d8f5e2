"""A made-up nightly history, with one of each thing that happens to real ones."""

import hashlib
import json
import random
from datetime import datetime, timedelta
from typing import Any

from apps.formats.source import Source

NIGHTS = 90
LEVELS = (1, 4, 16, 32, 64, 128, 256)
# Queries a second for one client, and the queries in a transaction.
WORKLOADS = {
    "oltp_point_select": (21_000, 1),
    "oltp_read_only": (15_500, 16),
    "oltp_read_write": (5_200, 20),
    "oltp_update_index": (3_900, 1),
}
NOISE = 0.008

# The nights of the story.
NOISY_NEIGHBOUR = 17
BAD_COMMIT = range(31, 39)
FASTER_READS_FROM = 52
NEW_KERNEL_FROM = 82


def nightly_file(last_night: datetime) -> Source:
    draw = random.Random(0)
    runs = [
        _run(night, allocator, last_night - timedelta(days=NIGHTS - 1 - night, hours=hours_before), draw)
        for night in range(NIGHTS)
        for allocator, hours_before in (("glibc", 1), ("jemalloc", 0))
    ]
    return Source(json.dumps({"runs": runs}).encode(), "synthetic-nightly.json")


def _run(night: int, allocator: str, started_at: datetime, draw: random.Random) -> dict[str, Any]:
    results = []
    for workload, (_, queries) in WORKLOADS.items():
        for level in LEVELS:
            qps = _speed(night, allocator, workload, level) * draw.lognormvariate(0, NOISE)
            latency = 1.6 * 1000 * level * queries / qps * draw.lognormvariate(0, NOISE)
            metrics = {
                "qps": {"value": round(qps), "stddev": round(qps * NOISE * draw.uniform(0.4, 1.2)), "n": 3},
                "latency_p95_ms": float(f"{latency:.4g}"),
            }
            results.append({"workload": workload, "concurrency": level, "metrics": metrics})
    kernel = "6.8.0" if night >= NEW_KERNEL_FROM else "6.5.0"
    return {
        "tags": {
            "hardware": "synthetic 32-core",
            "kernel": kernel,
            "mitigations": "pti=on",
            "allocator": allocator,
        },
        "started_at": started_at.isoformat(),
        "commit": hashlib.sha256(bytes([night])).hexdigest()[:7],
        "branch": "main",
        "results": results,
    }


def _speed(night: int, allocator: str, workload: str, level: int) -> float:
    """The Universal Scalability Law, with the story's events in its terms."""
    per_client, contention, crosstalk = float(WORKLOADS[workload][0]), 0.025, 0.00004
    if allocator == "glibc":
        contention *= 1.15
        if night >= NEW_KERNEL_FROM:
            crosstalk *= 2.4
        if night == NOISY_NEIGHBOUR:
            per_client *= 0.86
    if night in BAD_COMMIT and workload == "oltp_update_index":
        per_client *= 0.89
    if night >= FASTER_READS_FROM and workload == "oltp_read_only":
        per_client *= 1.08
    return per_client * level / (1 + contention * (level - 1) + crosstalk * level * (level - 1))
