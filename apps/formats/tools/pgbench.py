"""pgbench, from PostgreSQL 9 on."""

from collections.abc import Iterator
from itertools import islice

from apps.formats.tools.figures import COUNT, NUMBER, without_zeros
from apps.formats.tools.log import ARGUMENTS, Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import (
    NOTABLE_ERRORS,
    FailedRunError,
    Result,
    cut_off,
    echoed,
    error_caveat,
    failed,
    find_progress,
    named,
)

_BANNER = r"pgbench \((?:PostgreSQL\) )?([0-9][\w.]{0,20}+)"
_REPORT = rf"progress: {NUMBER} s, {NUMBER} tps(?:, lat {NUMBER} ms)?"
_SCRIPT = r"transaction type: ([^\n]*+)"
_ABORTED = r"lient \d++ (?:script \d++ )?aborted"
_COMPLAINT = r"((?:FATAL|ERROR|error|fatal): [^\n]*+)"
_NO_CONNECTION = r"onnection to (?:server|database) [^\n]{0,200}?failed"
# Of the two rates that versions before 14 print, this is the one that later versions kept.
_TPS = rf"\ntps = {NUMBER} \((?:without initial|excluding|including re) ?connection[a-z ]++\)"
# The block of each script, which follows, has lines that start with a dash.
_LATENCY = rf"\nlatency average(?::| =) {NUMBER} ms"
_FAILED = rf"\nnumber of failed transactions: {COUNT}"
_SKIPPED = rf"\nnumber of transactions skipped: {COUNT}"
_PROCESSED = rf"actually processed: {COUNT}(?:/{COUNT})?"
_CLIENTS = rf"number of clients: {COUNT}"
_SCALE = rf"scaling factor: {COUNT}"
# By the names that --builtin takes. Versions before 9.6 describe them in other words.
_BUILT_IN = {
    "tpc-b (sort of)": "tpcb-like",
    "select only": "select-only",
    "simple update": "simple-update",
    "update only pgbench_accounts": "simple-update",
}
_BUILT_IN_NAMES = frozenset(_BUILT_IN.values())
_COMMAND = rf"pgbench (?=-){ARGUMENTS}"
# pgbench takes no more.
_MAX_SCRIPTS = 128


def _detects(log: Log) -> bool:
    return log.has(_BANNER, r"transaction type: [^\n]{1,300}+\n++scaling factor", _TPS, r"pgbench: error: ")


def _split(log: Log) -> Iterator[Section]:
    return log.sections(
        _BANNER, [r"progress: [\d.,]++ s, ", _ABORTED, _NO_CONNECTION], "transaction type: ", _TPS
    )


def _read(run: Section) -> Iterator[Result]:
    tps = run.figure(_TPS)
    if not tps and run.text.startswith("pgbench (PostgreSQL)") and not run.search(f"{_COMPLAINT}|{_SCRIPT}"):
        return  # The answer to --version.
    if "aborted" in run.text and (complaint := run.word(rf"([Cc]?{_ABORTED}[^\n]*+|Run was aborted)")):
        raise failed(complaint)
    if not tps:
        complaint = run.word(_COMPLAINT)
        raise failed(complaint) if complaint else cut_off()
    latency = run.figure(_LATENCY)
    yield Result(
        {"tps": tps, **without_zeros({"latency_avg_ms": latency})},
        concurrency=run.count(_CLIENTS),
        work=_work(run),
        version=run.word(_BANNER),
        progress=lambda: find_progress(run, _REPORT, "tps", "latency_avg_ms"),
        caveat=_caveat(run),
        options=_options(run),
        # It does not print its target rate, or the variables of a script.
        setup=echoed(run.before(_COMMAND), r"-R|--rate|(?:-D|--define)[ =]?\w++"),
    )


def _point(run: Section) -> str:
    return named("concurrency", run.word(_CLIENTS))


def _options(run: Section) -> list[str]:
    weights = [found[1] for found in islice(run.find_all(rf"\n- weight(?::| =) {COUNT}"), _MAX_SCRIPTS)]
    # Without a rate or retries, a latency limit only counts the transactions that are over it.
    acts = "transactions skipped" in run.text or "transactions retried" in run.text
    return [
        named("weights", ":".join(weights) if len(set(weights)) > 1 else ""),
        named("partitions", run.word(rf"\npartitions: {COUNT}")),
        named("by", run.word(r"\npartition method: (\w{1,20}+)")),
        named("tries", run.word(rf"maximum number of tries: {COUNT}"), "1"),
        named("latency limit", acts and run.word(r"above the (\S{1,20}+ ms) latency limit")),
    ]


def _caveat(run: Section) -> str:
    processed = run.search(_PROCESSED)
    if not processed:
        return ""
    done, planned = int(processed[1]), int(processed[2] or 0)
    errors = run.count(_FAILED) or 0
    skipped = run.count(_SKIPPED) or 0
    # Where the error stream was not kept, this is the only sign that clients aborted.
    if done + errors + skipped < planned:
        raise FailedRunError(f"was aborted after {done:,} of its {planned:,} transactions")
    caveat, total = error_caveat(errors, done + errors, "transactions"), done + errors + skipped
    if not caveat and skipped > NOTABLE_ERRORS * total:
        return f"skipped {skipped:,} of its {total:,} transactions as late, and its latency leaves them out"
    return caveat


def _work(run: Section) -> str:
    """Such as `tpcb-like, scale 100, prepared`."""
    scripts = [_script_name(run.word(_SCRIPT))]
    if "\nSQL script " in run.text:
        listed = islice(run.find_all(r"\nSQL script \d++: ([^\n]*+)"), _MAX_SCRIPTS)
        scripts = [_script_name(found[1]) for found in listed] or scripts
    details = [" + ".join(scripts)]
    # With scripts of one's own, the scale that is printed is only a default.
    if (scale := run.word(_SCALE)) and not _BUILT_IN_NAMES.isdisjoint(scripts):
        details.append(f"scale {scale}")
    if mode := run.word(r"query mode: (extended|prepared)"):
        details.append(mode)
    if "including reconnection" in run.text:
        details.append("reconnecting")
    if "rate limit schedule lag" in run.text:
        details.append("rate-limited")
    return ", ".join(details)


def _script_name(printed: str) -> str:
    name = printed.removeprefix("<builtin: ").removesuffix(">")
    return _BUILT_IN.get(name.lower()) or name.rpartition("/")[2]


FORMAT = tool("pgbench", Form(_detects, _split, _read, point=_point), work_lasts=True)
