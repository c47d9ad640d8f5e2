"""fio's normal report."""

import re
from collections.abc import Iterator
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
    BUCKET_WIDTH,
    DIRECTIONS,
    INTERRUPTED,
    MAX_JOBS,
    SYNCHRONOUS_PCT,
    Flow,
    Job,
    outcomes,
)
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form
from apps.formats.tools.results import Outcome, Result, cut_off, failed
from apps.inputs.errors import TooLargeError

_NAME = r"\n([^\n:]{1,200}+(?::(?! )[^\n:]{0,200}+){0,9}+): "
# A job's lines are found by what follows its name, as a pattern that starts with any name is slow.
_PLAN_SIGN, _BLOCK_SIGN = r": \(g=\d[^\n]*+", r": \(groupid=\d[^\n]*+"
_PLAN = re.compile(
    rf"{_NAME}\(g={COUNT}\): rw=(\w{{1,20}}+), bs=(?:\(R\) )?([\w.]{{1,20}}+)"
    rf"(?:[^\n]{{0,200}}?iodepth={COUNT})?"
)
_BANNER = r"\nfio[- ]v?(\d\S{0,40}+)"
_BLOCK = re.compile(rf"{_NAME}\(groupid={COUNT}, jobs={COUNT}\): err= ?(-?\d++[^\n]{{0,300}}?): pid={COUNT}")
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
    return log.sections([_PLAN_SIGN], _BANNER, [_BLOCK_SIGN], whole_lines=True)


def _lines(text: str, sign: str, line: re.Pattern[str]) -> Iterator[re.Match[str]]:
    starts = (text.rfind("\n", 0, found.start()) for found in re.finditer(sign, text))
    return filter(None, (line.match(text, start) for start in starts))


def _read(run: Section) -> Iterator[Outcome]:
    if INTERRUPTED in run.text:
        raise failed(INTERRUPTED)
    plans = {(found[1], found[2]): found for found in islice(_lines(run.text, _PLAN_SIGN, _PLAN), MAX_JOBS)}
    if run.text.count("(groupid=") > MAX_JOBS:
        raise TooLargeError(f"the fio run at {run.place} has over {MAX_JOBS:,} jobs")
    *reports, rest = run.text.split(_END, MAX_JOBS)
    # --status-interval reports on the same processes again and again, and the last report is the whole.
    found = (list(_lines(report, _BLOCK_SIGN, _BLOCK)) for report in reports)
    latest = {tuple(block[5] for block in blocks): blocks for blocks in found}
    unfinished = tuple(block[5] for block in _lines(rest, _BLOCK_SIGN, _BLOCK))
    shared = Result({}, version=run.word(_BANNER))
    for processes, blocks in latest.items():
        if processes and not (unfinished and unfinished[0] == processes[0]):
            yield from outcomes(_jobs(blocks, plans), shared)
    if unfinished or not any(latest):
        complaint = run.word(r"\n(fio: [^\n]*+)")
        raise failed(complaint) if complaint else cut_off()


def _jobs(blocks: list[re.Match[str]], plans: dict[tuple[str, str], re.Match[str]]) -> Iterator[Job]:
    report = blocks[0].string
    for block, end in zip(blocks, [*(block.start() for block in blocks[1:]), len(report)], strict=True):
        name, group, processes, error, _ = block.groups()
        text, plan = report[block.end() : end], plans.get((name, group))
        _, *ways = _WAY.split(text, len(DIRECTIONS))
        flows = {way: _flow(lines[:_WAY_CHARS]) for way, lines in zip(ways[::2], ways[1::2], strict=True)}
        yield Job(
            name,
            int(group),
            pattern=plan[3] if plan else "",
            block_size=plan[4] if plan else "",
            processes=int(processes),
            depth=_depth(text, plan[5] if plan else None),
            flows={way: flow for way, flow in flows.items() if flow},
            error="" if error == "0" else f"err={error}",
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
