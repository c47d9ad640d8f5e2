"""Measured figures, and the generated runs that they are measured with."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from tests.stack.services import Service
from tests.stack.site import Client

HEADING = "| What | Measured | Figure | Target | Met |\n|---|---|--:|--:|---|"
LEVELS = (1, 8, 32, 128, 256)
_FIRST_HOUR = datetime(2010, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    value: float
    most: float | None = None
    unit: str = "×"

    def __str__(self) -> str:
        target = "" if self.most is None else f"≤ {self.most:g}{self.unit}"
        met = "" if self.most is None else "yes" if self.value <= self.most else "**no**"
        value = f"{self.value:.3g}" if self.value < 100 else f"{self.value:,.0f}"
        return f"| {self.what} | {self.measured} | {value}{self.unit} | {target} | {met} |"


def ratio(what: str, seconds: float, base: float, most: float | None) -> Figure:
    return Figure(what, f"{seconds * 1000:,.1f} ms ÷ {base * 1000:,.1f} ms", seconds / base, most)


def cpu_seconds(*services: Service) -> float:
    """Of their processes, with those that have ended."""
    return sum(sum(process.cpu_times()[:4]) for service in services for process in service.processes())


def hourly(hour: int, results: int, tags: Mapping[str, str]) -> dict[str, Any]:
    """A run of one metric, with 1% noise."""
    draw = random.Random(f"{hour} {tags}")
    points = ((number // len(LEVELS), LEVELS[number % len(LEVELS)]) for number in range(results))
    return {
        "tags": tags,
        "started_at": (_FIRST_HOUR + timedelta(hours=hour)).isoformat(),
        "commit": f"{hour:040x}",
        "results": [
            {
                "workload": f"workload-{workload}",
                "concurrency": level,
                "metrics": {"qps": round(900 * math.sqrt(level) * draw.lognormvariate(0, 0.01), 2)},
            }
            for workload, level in points
        ],
    }


def upload(client: Client, body: object) -> None:
    reply = client.call("POST", "runs/", body)
    if reply.status != 201:
        raise RuntimeError(f"an upload got {reply.status}: {reply.body!r}")
