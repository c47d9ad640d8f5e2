"""Sixteen machines that upload at once and, like a real runner, try again until they are answered."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from threading import Event

from tests.stack.services import wait_for

MACHINES = 16
CONCURRENCIES = (1, 2, 4, 8, 16, 32)
NIGHTS = 5
# From this night on, each machine has a new kernel that costs it 30%.
UPGRADE = 3
FIRST_NIGHT = datetime.now(UTC) - timedelta(days=NIGHTS)


def nightly(night, machine=0):
    kernel, speed = ("6.1", 1) if night < UPGRADE else ("6.2", 0.7)
    results = [
        {
            "workload": "reads",
            "concurrency": threads,
            "metrics": {
                "qps": {"value": threads * (1000 * speed + night % 2), "stddev": threads * 5, "n": 5}
            },
        }
        for threads in CONCURRENCIES
    ]
    return {
        "tags": {"hardware": f"box-{machine}", "kernel": kernel},
        "started_at": (FIRST_NIGHT + timedelta(days=night)).isoformat(),
        "results": results,
    }


class Load:
    """The body of `with` is the fault. It strikes among the uploads, and the last night's come after it."""

    def __init__(self, site, project):
        self.site, self.client = site, site.client(project)
        self.acknowledged, self.refusals = [], []
        self._recovered, self._abandoned = Event(), Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(MACHINES)
        self._machines = [self._pool.submit(self._upload_all, machine) for machine in range(MACHINES)]
        wait_for(lambda: len(self.acknowledged) >= MACHINES or self._failed(), "the first uploads")
        return self

    def __exit__(self, failure, *_):
        self._recovered.set()
        try:
            if not failure:
                wait_for(lambda: all(machine.done() for machine in self._machines), "the last uploads")
                assert not self._failed()
        finally:
            self._abandoned.set()
            self._pool.shutdown()

    def wait_for_uploads(self):
        """Until all that may come during the fault are acknowledged."""
        wait_for(lambda: len(self.acknowledged) == MACHINES * (NIGHTS - 1), "uploads during the fault")

    def assert_nothing_lost_or_doubled(self):
        self.site.settle()
        runs = self.client.get("runs/?limit=1000")["results"]
        assert sorted(run["id"] for run in runs) == sorted(self.acknowledged)
        assert len(runs) == MACHINES * NIGHTS
        assert not {run["verdict"] for run in runs} & {"pending", "failed"}
        for run in runs:
            assert len(self.client.get(f"runs/{run['id']}/")["results"]) == len(CONCURRENCIES)
        alerts = [alert for alert in self.client.get("alerts/")["results"] if alert["kind"] == "regression"]
        assert sorted(alert["tags"]["hardware"] for alert in alerts) == sorted(
            f"box-{n}" for n in range(MACHINES)
        )
        for reply in self.refusals:
            assert reply.status == 503, reply.body
            assert reply.headers["Content-Type"] == "application/problem+json"
            assert int(reply.headers["Retry-After"]) > 0

    def _failed(self):
        return [machine.exception() for machine in self._machines if machine.done() and machine.exception()]

    def _upload_all(self, machine):
        for night in range(NIGHTS):
            if night == NIGHTS - 1:
                self._recovered.wait()
            while not self._abandoned.is_set() and not self._upload(nightly(night, machine)):
                time.sleep(0.2)

    def _upload(self, run):
        try:
            reply = self.client.call("POST", "runs/", run)
        except (OSError, HTTPException):
            return False
        if reply.status >= 300:
            self.refusals.append(reply)
            return False
        self.acknowledged.append(reply.json()["runs"][0]["id"])
        return True
