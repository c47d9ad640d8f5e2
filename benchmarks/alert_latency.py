"""The time from the start of an upload to the arrival of its alert's webhook, on an idle site.

python -m benchmarks.alert_latency [--trials N] [--embedded]
"""

import argparse
import math
import queue
import random
import statistics
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from tests.receivers import Received, Receiver
from tests.stack.site import Site, embedded_site, production_site

NIGHTS = 12
LEVELS = (1, 8, 32, 128, 256)
PATIENCE_S = 60


@dataclass(frozen=True)
class Case:
    name: str
    workloads: int
    beside_a_hanging_receiver: bool = False


CASES = [
    Case("20 series", 4),
    Case("1,000 series", 200),
    Case("20 series, while another channel's receiver hangs", 4, beside_a_hanging_receiver=True),
]


class Stopwatch(Receiver):
    def __init__(self) -> None:
        super().__init__()
        self.arrivals: queue.Queue[float] = queue.Queue()

    def answer(self, request: Received) -> int:
        self.arrivals.put(time.monotonic())
        return 200


class Hanging(Receiver):
    def answer(self, request: Received) -> int:
        threading.Event().wait(PATIENCE_S)
        return 200


def run(machine: int, night: int, workloads: int, speed: float = 1.0) -> dict[str, Any]:
    draw = random.Random(f"{machine} {night}")
    results = [
        {
            "workload": f"workload-{workload}",
            "concurrency": level,
            "metrics": {"qps": speed * 900 * math.sqrt(level) * draw.lognormvariate(0, 0.01)},
        }
        for workload in range(workloads)
        for level in LEVELS
    ]
    started_at = datetime.now(UTC) - timedelta(days=NIGHTS - night)
    return {"started_at": started_at.isoformat(), "tags": {"hardware": f"m{machine}"}, "results": results}


def latencies(site: Site, project: str, case: Case, trials: int) -> list[float]:
    """Each trial makes another machine 20% slower."""
    client, seconds = site.client(project), []
    for machine in range(trials):
        history = [run(machine, night, case.workloads) for night in range(NIGHTS)]
        assert client.call("POST", "runs/", {"runs": history}).status == 201
    site.settle()
    with Stopwatch() as stopwatch, Hanging() as hanging:
        for receiver in [hanging, stopwatch] if case.beside_a_hanging_receiver else [stopwatch]:
            assert client.call("POST", "channels/", {"kind": "webhook", "url": receiver.url}).status == 201
        for machine in range(trials):
            slow = run(machine, NIGHTS, case.workloads, speed=0.8)
            time.sleep(0.5 + random.random())  # Out of step with whatever the site polls.
            start = time.monotonic()
            assert client.call("POST", "runs/", slow).status == 201
            seconds.append(stopwatch.arrivals.get(timeout=PATIENCE_S) - start)
        told = [request.json["data"]["tags"]["hardware"] for request in stopwatch.requests]
    assert told == [f"m{machine}" for machine in range(trials)], told
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--embedded", action="store_true", help="in place of PostgreSQL, Redis and a worker")
    options = parser.parse_args()
    private = {"BENCHSITE_ALLOW_PRIVATE_TARGETS": "1"}
    with embedded_site(**private) if options.embedded else production_site(1, **private) as site:
        print("| Run | Trials | Median | Slowest |\n|---|--:|--:|--:|")
        for number, case in enumerate(CASES):
            seconds = latencies(site, f"case-{number}", case, options.trials)
            median = statistics.median(seconds)
            print(f"| {case.name} | {len(seconds)} | {median:.2f} s | {max(seconds):.2f} s |")


if __name__ == "__main__":
    main()
