"""What it costs to take results out: the stream of measurements, a matrix and a report.

python -m benchmarks.studies
"""

import argparse
from collections.abc import Iterator
from functools import partial

from benchmarks.figures import HEADING, Figure, hourly
from benchmarks.metered_sites import BATCH_RESULTS, MeteredSite, metered_sites
from tests.stack.site import Client

RESULTS_A_RUN = 500
RELEASES = 20
# The smaller stream is this share of the larger.
SHARE = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measurements", type=int, default=1_000_000)
    runs = parser.parse_args().measurements // RESULTS_A_RUN
    with metered_sites(with_release=False) as (site,):
        # Nothing here waits for a verdict.
        site.worker.stop()
        client = site.client("lab")
        _upload(client, "large", runs)
        _upload(client, "small", runs // SHARE)
        print(HEADING)
        for figure in (*_streams(site, client, runs), *_reports(site, client)):
            print(figure, flush=True)


def _upload(client: Client, study: str, count: int) -> None:
    batch = BATCH_RESULTS // RESULTS_A_RUN
    for first in range(0, count, batch):
        hours = range(first, min(first + batch, count))
        runs = [hourly(hour, RESULTS_A_RUN, {"version": f"8.0.{hour % RELEASES}"}) for hour in hours]
        _expect(client, "POST", f"runs/?study={study}", {"runs": runs})


def _streams(site: MeteredSite, client: Client, runs: int) -> Iterator[Figure]:
    # A new process, which the uploads have not grown.
    site.server.stop()
    site.server.start()
    rows = {"small": runs // SHARE * RESULTS_A_RUN, "large": runs * RESULTS_A_RUN}

    def stream(study: str) -> None:
        lines = _expect(client, "GET", f"measurements/?format=csv&study={study}").count(b"\n")
        if lines != rows[study] + 1:
            raise RuntimeError(f"the stream has {lines:,} lines for {rows[study]:,} measurements")

    small, large = (site.memory_of(partial(stream, study), site.server) for study in rows)
    what = f"Server's peak memory, streaming {rows['large']:,} measurements against {rows['small']:,}"
    yield Figure(what, f"{large:.0f} MB ÷ {small:.0f} MB", large / small, 1.1)
    seconds = site.cpu_of_read(lambda: stream("small"))
    yield Figure(
        "CPU for a streamed measurement", f"{seconds:.2f} s in all", 1e6 * seconds / rows["small"], unit=" µs"
    )


def _reports(site: MeteredSite, client: Client) -> Iterator[Figure]:
    charts = [f"explore/?study=small&workload=workload-{number}" for number in range(10)]
    _expect(client, "PATCH", "studies/small/", {"text": "\n\n".join(charts)})
    for what, size, route in (
        ("matrix", f"{RESULTS_A_RUN} rows, {RELEASES} releases", "matrix/?study=small"),
        ("report", f"{len(charts)} charts of {RELEASES} lines", "studies/small/report/"),
    ):
        # A process loads its libraries once, and keeps the pictures that it has drawn.
        first, *later = (site.cpu_of_read(partial(_expect, client, "GET", route)) for _ in range(4))
        yield Figure(f"CPU for a {what}", f"{size}; {min(later):.2f} s when asked again", first, unit=" s")


def _expect(client: Client, method: str, route: str, body: object = None) -> bytes:
    reply = client.call(method, route, body)
    if reply.status >= 300:
        raise RuntimeError(f"{route} got {reply.status}: {reply.body!r}")
    return reply.body


if __name__ == "__main__":
    main()
