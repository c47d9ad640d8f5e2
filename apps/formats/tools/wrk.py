"""wrk and wrk2."""

import re
from collections.abc import Iterator

from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    Figures,
    figure,
    percentile_metric,
    without_zeros,
)
from apps.formats.tools.log import ARGUMENTS, Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import Result, cut_off, echoed, error_caveat, failed, named

_TARGET = r"Running \S{1,20}+ test @ (?:https?://)?(?:[^\s@/]{0,200}+@)?(\S++)"
_CONNECTIONS = rf" threads and {COUNT} connections"
_REFUSED = r"unable to (?:connect to|resolve) \S{1,300}:\w++ [^\n]*+"
_RATE = rf"\nRequests/sec: {NUMBER}\n++Transfer/sec: \S{{1,20}}B"
_COMMAND = rf"wrk2? (?=-|http){ARGUMENTS}"
_URL = re.compile(r"([^/?]*+)([^?]*+)(.*)")
_TIME = rf"{NUMBER}(us|ms|s|m|h)\s"


def _detects(log: Log) -> bool:
    return log.has(_TARGET, _RATE)


def _split(log: Log) -> Iterator[Section]:
    return log.sections(f"{_TARGET}|{_REFUSED}", _CONNECTIONS, _RATE)


def _read(run: Section) -> Iterator[Result]:
    rate, requests = run.figure(_RATE), run.count(rf"\n{COUNT} requests in ")
    if not rate or requests is None:
        raise failed(run.first_line) if re.match(_REFUSED, run.text) else cut_off()
    target = _URL.match(run.word(_TARGET))
    host, path, query = target.groups() if target else ("", "", "")
    yield Result(
        {"requests_per_s": rate, **_latencies(run)},
        concurrency=run.count(_CONNECTIONS),
        # Hosts, ports and the ids in a query change from night to night.
        work=path or (host and "/"),
        version=run.before(r"\nwrk (\S{1,40}+) \["),
        facts={"target_host": host},
        caveat=_caveat(run, requests),
        setup=[host, query, *echoed(run.before(_COMMAND), "-R|--rate|-s|--script")],
    )


def _point(run: Section) -> str:
    return named("concurrency", run.word(_CONNECTIONS))


def _caveat(run: Section, requests: int) -> str:
    bad_answers = run.count(rf"Non-2xx or 3xx responses: {COUNT}") or 0
    # A request that timed out is still answered and counted. One whose socket failed is not.
    sockets = run.search(rf"Socket errors: connect {COUNT}, read {COUNT}, write {COUNT}, timeout {COUNT}")
    unopened, *broken, late = map(int, sockets.groups()) if sockets else (0, 0)
    lost = unopened + sum(broken)
    doubts = [
        error_caveat(bad_answers + lost, requests + lost, "requests"),
        unopened and f"failed {unopened:,} times to open a connection, so it had fewer than it says",
        late and f"had {late:,} timeouts, which its latencies leave out",
    ]
    return ", and ".join(doubt for doubt in doubts if doubt)


def _latencies(run: Section) -> Figures:
    figures: Figures = {}
    if mean := run.search(rf"\nLatency {_TIME}"):
        figures["latency_avg_ms"] = figure(mean[1], MILLISECONDS[mean[2]])
    # wrk2 may follow its distribution with one that is not corrected for coordinated omission.
    for found in re.finditer(rf"\n{NUMBER}% {NUMBER}(us|ms|s|m|h)(?=\s)", run.text):
        if (metric := percentile_metric(found[1])) and metric not in figures:
            figures[metric] = figure(found[2], MILLISECONDS[found[3]])
    return without_zeros(figures)


FORMAT = tool("wrk", Form(_detects, _split, _read, point=_point), prints_work=False, work_lasts=True)
