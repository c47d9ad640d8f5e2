"""How long an upload and a probe take while strangers read a heavy page.

python -m benchmarks.serving [--readers 16] [--series 5000] [--seconds 30] [--only embedded]
"""

import argparse
import signal
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

from benchmarks.figures import hourly, upload
from tests.stack.site import Site, embedded_site, production_site

PAUSE_SECONDS = 0.5


def measure(site: Site, readers: int, series: int, seconds: float) -> str:
    wide, other = site.client("wide"), site.client("other")
    wide.call("PATCH", "", {"public": True})
    for kernel in ("6.1", "6.2"):
        upload(wide, hourly(0, series, {"kernel": kernel}))
    site.settle(600)
    new, old = (run["id"] for run in wide.get("runs/")["results"])
    page, done = f"/p/wide/compare/?baseline.run={old}&candidate.run={new}", Event()

    def read() -> Counter[int]:
        statuses: Counter[int] = Counter()
        while not done.is_set():
            reply = site.server.request("GET", page)
            assert reply.status == 200 or "Retry-After" in reply.headers, reply.status
            statuses[reply.status] += 1
        return statuses

    probes: list[float] = []
    small, large = [], []
    with ThreadPoolExecutor(readers) as pool:
        reading, ends = [pool.submit(read) for _ in range(readers)], time.monotonic() + seconds
        try:
            while time.monotonic() < ends:
                hour = len(probes)
                probes.append(_timed(partial(site.server.request, "GET", "/healthz")))
                small.append(_timed(partial(upload, other, hourly(hour, 20, {"hardware": "small"}))))
                large.append(_timed(partial(upload, other, hourly(hour, 1000, {"hardware": "large"}))))
        finally:
            done.set()
    reads = sum((one.result() for one in reading), Counter[int]())
    return f"{max(probes):.2f} s | {max(small):.2f} s | {max(large):.2f} s | {reads[200]} | {reads[503]}"


def _timed(job: Callable[[], object]) -> float:
    time.sleep(PAUSE_SECONDS)
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serving")
    parser.add_argument("--readers", type=int, default=16)
    parser.add_argument("--series", type=int, default=5000)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--only", choices=["embedded", "production"])
    options = parser.parse_args()
    # So that the servers are stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("| Site | Slowest `/healthz` | Upload of 20 results | Of 1,000 | Pages served | Refused |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, start in (("embedded", embedded_site), ("production", production_site)):
        if options.only in (None, name):
            with start() as site:
                print(f"| {name} | {measure(site, options.readers, options.series, options.seconds)} |")
