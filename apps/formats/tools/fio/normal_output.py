"""fio's normal report."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    PERCENTILES,
    Figure,
    Figures,
    figure,
    number,
    percentile_metric,
)
from apps.formats.tools.fio.jobs import (
    ALL_HOSTS,
    BUCKET_WIDTH,
    DIRECTIONS,
    INTERRUPTED,
    MAX_JOBS,
    SYNCHRONOUS_PCT,
    Flow,
    Job,
    io_errors,
    outcomes,
)
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form
from apps.formats.tools.results import MAX_REPORTS, Outcome, Progress, Result, cut_off, failed, named
from apps.inputs.errors import TooLargeError

# With --client, a host's name may stand before it.
_NAME = r"\n(?:<[^>\n]{1,200}+> )?([^\n:]{1,200}+(?::(?! )[^\n:]{0,200}+){0,9}+): "
# A job's lines are found by what follows its name, as a pattern that starts with any name is slow.
_PLAN_SIGN, _BLOCK_SIGN = r": \(g=\d[^\n]*+", r": \(groupid=\d[^\n]*+"
_PLAN = re.compile(
    rf"{_NAME}\(g={COUNT}\): rw=(\w{{1,20}}+), bs=(?:\(R\) )?([\w.]{{1,20}}+)"
    rf"(?:[^\n]{{0,200}}?(?:ioengine=([^\s,]++), )?iodepth={COUNT})?"
)
_BANNER = r"\nfio[- ]v?(\d\S{0,40}+)"
_BLOCK = re.compile(rf"{_NAME}\(groupid={COUNT}, jobs={COUNT}\): err= ?(-?\d++[^\n]{{0,300}}?): pid={COUNT}")
_HOST = r"\nhostname=[^\n]{0,300}?fio=(?:fio-)?([^\s,]{1,40}+)"
# The status line, which is printed once a second. It has no rates while no I/O completes.
_STATUS = re.compile(
    r"\nJobs: [^\n]{0,2000}?%[^\]\n]{0,9}+\](?:\[[^\]\n]{1,99}+\]\[([^\]\n]{1,99}) IOPS\])?"
    r"\[eta (?:(\d{1,3})h:)?(\d\d)m:(\d\d)s\]"
)
_END = "\nRun status group"
_WAY = re.compile(rf"\n({'|'.join(DIRECTIONS)}) ?: (?=IOPS=|io=)")
# Version 1 groups thousands, as in `iops=1,899`. No version prints three decimals after a comma.
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\D)")
_RANKS = "|".join(map(str, PERCENTILES))
_PREFIXES = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
# One direction's lines take about 700 characters.
_WAY_CHARS = 4000


def _detects(log: Log) -> bool:
    return log.has(r": \(groupid=\d++, jobs=\d++\): err=", r": \(g=\d++\): rw=")


def _split(log: Log) -> Iterator[Section]:
    return log.sections([_PLAN_SIGN, _HOST], _BANNER, [_BLOCK_SIGN], whole_lines=True)


def _lines(text: str, sign: str, line: re.Pattern[str]) -> Iterator[re.Match[str]]:
    starts = (text.rfind("\n", 0, found.start()) for found in re.finditer(sign, text))
    return filter(None, (line.match(text, start) for start in starts))


def _read(run: Section) -> Iterator[Outcome]:
    if INTERRUPTED in run.text:
        raise failed(INTERRUPTED)
    # With --client, the jobs are announced in text even where the report is JSON.
    if '"fio version"' in run.text and "(groupid=" not in run.text:
        return
    plans = {(found[1], found[2]): found for found in islice(_lines(run.text, _PLAN_SIGN, _PLAN), MAX_JOBS)}
    if run.text.count("(groupid=") > MAX_JOBS:
        raise TooLargeError(f"the fio run at {run.place} has over {MAX_JOBS:,} jobs")
    if hosts := run.text.count("\nhostname="):
        yield from _read_hosts(run, plans, hosts)
        return
    *reports, rest = run.text.split(_END, MAX_JOBS)
    # --status-interval reports on the same processes again and again, and the last report is the whole.
    found = (list(_lines(report, _BLOCK_SIGN, _BLOCK)) for report in reports)
    latest = {tuple(block[5] for block in blocks): blocks for blocks in found}
    unfinished = tuple(block[5] for block in _lines(rest, _BLOCK_SIGN, _BLOCK))
    shared = Result({}, version=run.word(_BANNER))
    for processes, blocks in latest.items():
        if processes and not (unfinished and unfinished[0] == processes[0]):
            found_here = list(outcomes(_jobs(blocks, plans), shared))
            # The status line adds up all jobs.
            if len(latest.keys() - {()}) == 1 == len(found_here) and isinstance(found_here[0], Result):
                found_here[0] = replace(found_here[0], progress=lambda: _progress(run))
            yield from found_here
    if unfinished or not any(latest):
        complaint = run.word(r"\n(fio: [^\n]*+)")
        raise failed(complaint) if complaint else cut_off()


def _read_hosts(run: Section, plans: dict[tuple[str, str], re.Match[str]], hosts: int) -> Iterator[Outcome]:
    """With --client, the hosts run side by side and each reports on its own, so their jobs add up."""
    text = run.text.partition(f"\n{ALL_HOSTS}: ")[0]
    *reports, _ = text.split(_END, MAX_JOBS)
    found = [blocks for report in reports if (blocks := list(_lines(report, _BLOCK_SIGN, _BLOCK)))]
    if len(found) > hosts:
        # --status-interval again. A host's name stands above its report.
        labels = ("".join(re.findall(r"\n<([^>\n]++)>", one[0].string)[-1:]) for one in found)
        found = list({(label, one[0][5]): one for label, one in zip(labels, found, strict=True)}.values())
    if len(found) < hosts:
        complaint = run.word(r"(fio: [^\n]*+)")
        raise failed(complaint) if complaint else cut_off()
    jobs = (job for blocks in found for job in _jobs(blocks, plans))
    yield from outcomes(jobs, Result({}, version=run.word(_HOST)))


def _progress(run: Section) -> list[Progress]:
    """The time that is left tells the second, if the run was of a set length."""
    total_ms = run.count(rf" run={COUNT}-")
    seconds: list[float] = []
    rates: list[dict[str, float]] = []
    for found in islice(_STATUS.finditer(run.text), MAX_REPORTS):
        left = sum(
            int(part or 0) * size for part, size in zip(found.groups()[1:], (3600, 60, 1), strict=True)
        )
        second = round((total_ms or 0) / 1000) - left
        # The first lines are of the ramp-up.
        if second > (seconds[-1] if seconds else 0):
            seconds.append(second)
            given = re.findall(rf"([rwt])={NUMBER}([kM]?)", found[1] or "")
            rates.append({way: number(rate) * 1000 ** _PREFIXES[size.lower()] for way, rate, size in given})
    ways = [way for way in DIRECTIONS if any(one.get(way[0]) for one in rates)]
    metrics = {f"{way}_iops": [one.get(way[0], 0) for one in rates] for way in ways}
    return [Progress(seconds, metrics)] if metrics else []


def _jobs(blocks: list[re.Match[str]], plans: dict[tuple[str, str], re.Match[str]]) -> Iterator[Job]:
    report = blocks[0].string
    for block, end in zip(blocks, [*(block.start() for block in blocks[1:]), len(report)], strict=True):
        name, group, processes, error, _ = block.groups()
        text, plan = report[block.end() : end], plans.get((name, group))
        _, *ways = _WAY.split(text, len(DIRECTIONS))
        flows = {way: _flow(lines[:_WAY_CHARS]) for way, lines in zip(ways[::2], ways[1::2], strict=True)}
        counted = re.search(rf"\nerrors ?: total={COUNT}", text)
        errors = int(counted[1]) if counted else 0
        yield Job(
            name,
            int(group),
            pattern=plan[3] if plan else "",
            block_size=plan[4] if plan else "",
            processes=int(processes),
            depth=_depth(text, plan[6] if plan else None),
            flows={way: flow for way, flow in flows.items() if flow},
            error="" if error == "0" or errors else f"err={error}",
            caveat=io_errors(errors),
            setup=[named("engine", plan and plan[5])],
        )


def _depth(block: str, planned: str | None) -> int:
    at_one = re.search(rf"IO depths ?: 1={NUMBER}%", block)
    if at_one and number(at_one[1]) >= SYNCHRONOUS_PCT:
        return 1
    stated = re.search(rf", depth={COUNT}", block)
    return int(stated[1] if stated else planned or 1)


def _flow(lines: str) -> Flow | None:
    rates = _THOUSANDS.sub("", lines.partition("\n")[0])
    iops = re.search(rf"(?:IOPS|iops)= ?{NUMBER}([kKM]?) ?,", rates)
    speed = re.search(rf"(BW|bw)= ?{NUMBER} ?([kKMGT]?)(i?)B/s", rates)
    if not iops or not speed:
        return None
    # Version 2, which writes `bw`, means 1,024 bytes by KB.
    base = 1024 if speed[4] or speed[1] == "bw" else 1000
    mib_s = figure(speed[2], base ** _PREFIXES[speed[3].lower()] / 2**20)
    return Flow(figure(iops[1], 1000 ** _PREFIXES[iops[2].lower()]), mib_s, _mean(lines), _percentiles(lines))


def _mean(lines: str) -> Figure | None:
    found = re.search(rf"\nlat \(([num]s)ec\): min=[^\n]{{0,60}}?avg= ?{NUMBER}", lines)
    return found and figure(found[2], MILLISECONDS[found[1]])


def _percentiles(lines: str) -> Figures:
    table = re.search(r"\nc?lat percentiles \(([num]s)ec\):((?:\n++\|[^\n]*+)++)", lines)
    if not table:
        return {}
    return {
        metric: figure(value, MILLISECONDS[table[1]]).bucketed(BUCKET_WIDTH)
        for rank, value in re.findall(rf"[ |]({_RANKS})[.,]00th=\[ ?{COUNT}\]", table[2])
        if (metric := percentile_metric(rank))
    }


FORM = Form(_detects, _split, _read)
