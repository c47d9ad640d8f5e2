"""How much JavaScript the pages load, and how soon their largest charts are drawn once the data has arrived.

python -m benchmarks.drawing [--repeats N]
"""

import argparse
import gzip
import os
import random
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from playwright.sync_api import Browser, sync_playwright

from tests.browser.chromium import CHROMIUM_FLAGS
from tests.stack.site import Site, production_site

SCRIPTS = Path(__file__).parents[1] / "apps/dashboard/static/dashboard"
KERNELS, ALLOCATORS, WORKLOADS = 10, 5, 16
LEVELS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
HISTORY_RUNS = 10_000
VISITS = ("first", "second")
IDLE_PCT, MAX_IDLE_CHECKS = 10, 120
START = datetime(2024, 1, 1, tzinfo=UTC)

# The page draws the charts on the first screen, then up to 12 in all, and sets a mark. The time is taken once
# the next frame has been painted.
_WATCH = """new PerformanceObserver(() => requestAnimationFrame(() => setTimeout(() => {
    const [{ requestStart, responseEnd }] = performance.getEntriesByType("navigation");
    const charts = [...document.querySelectorAll("[data-state=drawn] .plot > canvas")].map(Chart.getChart);
    window.measured = {
        points: charts.flatMap(chart => chart.data.datasets).reduce((sum, { data }) => sum + data.length, 0),
        served: responseEnd - requestStart,
        drawn: performance.now() - responseEnd,
        seen: (window.seenAt ?? performance.now()) - responseEnd,
    };
}))).observe({ type: "mark" });
new MutationObserver((_, observer) => {
    const waiting = document.querySelector("figure.chart:not([data-state])");
    if (waiting && waiting.getBoundingClientRect().top < innerHeight) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => { window.seenAt = performance.now(); }));
}).observe(document, { subtree: true, attributeFilter: ["data-state"] })"""


def wide_runs(draw: random.Random) -> list[dict[str, Any]]:
    def result(workload: int, level: int) -> dict[str, Any]:
        qps = 9000 * level / (1 + 0.03 * level) * draw.gauss(1, 0.02)
        metrics = {"qps": {"value": qps, "stddev": qps / 50, "n": 3}}
        return {"workload": f"workload-{workload}", "concurrency": level, "metrics": metrics}

    return [
        {
            "tags": {"kernel": f"6.{kernel}", "allocator": f"allocator-{allocator}"},
            "results": [result(workload, level) for workload in range(WORKLOADS) for level in LEVELS],
        }
        for kernel in range(KERNELS)
        for allocator in range(ALLOCATORS)
    ]


def long_runs(draw: random.Random) -> list[dict[str, Any]]:
    """Hourly, with a step every 500 runs."""
    return [
        {
            "started_at": (START + timedelta(hours=hour)).isoformat(),
            "commit": f"{draw.getrandbits(160):040x}",
            "results": [{"workload": "w", "metrics": {"qps": draw.gauss(1000 + hour // 500 % 3 * 100, 10)}}],
        }
        for hour in range(HISTORY_RUNS)
    ]


def wait_for_idle() -> None:
    """A new window spends a second of CPU on its own toolbar, which is no part of a page's time."""
    for _ in range(MAX_IDLE_CHECKS):
        if psutil.cpu_percent(interval=0.5) < IDLE_PCT:
            return
    raise SystemExit("The machine is busy. Stop what else it runs, and try again.")


def visits(browser: Browser, url: str) -> list[dict[str, float]]:
    """A first visit, in a new window with an empty cache, and then a second."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(_WATCH)
        page, measured = context.new_page(), []
        for _ in VISITS:
            wait_for_idle()
            page.goto(url)
            measured.append(page.wait_for_function("() => window.measured").json_value())
        return measured


def upload(site: Site, project: str, runs: list[dict[str, Any]]) -> None:
    site.run("token", "create", project, "--public")
    if (reply := site.client(project).call("POST", "runs/", {"runs": runs})).status != 201:
        raise SystemExit(reply.body)


def report(name: str, browser: Browser, url: str, repeats: int) -> None:
    trials = [visits(browser, url) for _ in range(repeats)]
    for visit, loads in zip(VISITS, zip(*trials, strict=True), strict=True):
        times = " | ".join(
            f"{median(each[part] for each in loads):.0f}" for part in ("served", "seen", "drawn")
        )
        print(f"| {name} | {visit} | {loads[0]['points']:,} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats, draw = parser.parse_args().repeats, random.Random(1)
    size = f"{KERNELS * ALLOCATORS} configurations × {WORKLOADS} workloads"
    scripts = sum(len(gzip.compress(script.read_bytes())) for script in SCRIPTS.glob("*.js"))
    print(f"All JavaScript, gzipped: {scripts / 1000:.0f} kB\n")
    print("| Page | Visit | Points | Served in (ms) | First screen drawn (ms) | Up to 12 charts (ms) |")
    print("|---|---|---|---|---|---|")
    # No page here needs verdicts, and a worker would take one of the cores.
    with production_site(workers=0) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        base = f"{site.server.url}/p"
        upload(site, "wide", wide_runs(draw))
        report(f"Explore, {size}", browser, f"{base}/wide/explore/", repeats)
        report(f"Compare, {size}", browser, f"{base}/wide/compare/?baseline.kernel=6.0", repeats)
        upload(site, "long", long_runs(draw))
        report(
            f"History, {HISTORY_RUNS:,} runs", browser, f"{base}/long/history/?limit={HISTORY_RUNS}", repeats
        )


if __name__ == "__main__":
    main()
