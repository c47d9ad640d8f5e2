"""Keeps this release's database, archive and schema, for every later release to open.

python -m tests.releases.freeze
"""

import gzip
import json
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from benchmarks.figures import hourly
from tests.stack.site import embedded_site

PROJECT = "released"
SAMPLES = Path(__file__).parents[1] / "formats/tools/samples"


def night(number, speed=1.0, kernel="6.1"):
    run = hourly(24 * number, 10, {"hardware": "box", "kernel": kernel, "allocator": "glibc"})
    for result in run["results"]:
        result["metrics"]["qps"] *= speed
    return run


def fill(site, client):
    """A little of everything. The channel is off, so it sends nothing."""

    def call(method, route, body, **headers):
        reply = client.call(method, route, body, **headers)
        assert reply.status < 300, reply.body
        site.settle()
        return reply.json()

    speeds = [1] * 6 + [0.7, 1, 1, 1]
    runs = [night(n, speed) for n, speed in enumerate(speeds)] + [night(n, 0.8, "6.2") for n in (10, 11)]
    stored = call("POST", "runs/", {"runs": runs})["runs"]
    alert = client.get("alerts/?state=open")["results"][0]["id"]
    call("PATCH", f"alerts/{alert}/", {"state": "acknowledged", "note": "Bisecting"})
    call("POST", f"runs/{stored[3]['id']}/notes/", {"text": "New disks"})
    log = next(path for path in sorted(SAMPLES.glob("sysbench/*")) if "[ 1s ]" in path.read_text())
    (run,) = call("POST", "runs/?hardware=caf%C3%A9", log.read_bytes(), **{"Idempotency-Key": "first"})[
        "runs"
    ]
    call("POST", "baselines/", {"run": run["id"]})
    call(
        "POST",
        "channels/",
        {"kind": "webhook", "url": "https://hooks.example.com/benchsite", "enabled": False},
    )
    call("PUT", f"runs/{run['id']}/attachments/iostat.log", b"sda 1200\n")
    call("PATCH", "", {"tracked_branches": ["10.11"]})
    call("POST", "runs/", night(14) | {"branch": "10.11", "committed_at": "2010-01-14T00:00:00Z"})
    call("POST", "runs/", night(15, 0.9) | {"branch": "joins", "base_commit": runs[5]["commit"]})
    sheet = b"threads,4.4,4.9\n1,900,880\n8,5200,4100\n"
    call("POST", "runs/?study=kernels&workload=reads&columns=kernel&metric=qps", sheet)
    call("PATCH", "studies/kernels/", {"title": "Two kernels", "text": "The **newer** one is slower."})
    between = [f"{number:040x}" for number in (230, 235, 240)]
    call("POST", "bisections/", {"alert": alert, "commits": between})


def answers(client):
    routes = ["", "metrics/", "runs/", "alerts/?kind=regression", "baselines/", "channels/", "sweeps/"]
    routes += ["studies/", "runs/?study=kernels", "bisections/"]
    for run in client.get("runs/")["results"]:
        routes += [f"runs/{run['id']}/{part}" for part in ("", "notes/", "attachments/")]
    routes += [f"alerts/{alert['id']}/" for alert in client.get("alerts/?kind=regression")["results"]]
    return {route: client.get(route) for route in routes}


def main():
    folder = Path(__file__).with_name(version("benchsite"))
    folder.mkdir()
    with embedded_site() as site:
        client = site.client(PROJECT)
        fill(site, client)
        kept = {"answers.json": json.dumps(answers(client)).encode()}
        kept["openapi.json"] = site.server.request("GET", "/api/v1/schema/").body
        site.server.stop()
        site.run("export", PROJECT, folder / "archive.gz")
        with closing(sqlite3.connect(site.directory / "data/benchsite.sqlite3")) as database:
            kept["database.sql"] = "\n".join(database.iterdump()).encode()
    for name, content in kept.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
