"""HammerDB's TPROC-C and TPROC-H, from its command line or its log file."""

import re
from collections.abc import Iterator

from apps.formats.tools.figures import COUNT, NANOSECONDS, NUMBER, figure
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import Result, cut_off, failed

_STARTED = r"Vuser 1:RUNNING"
_RAMP_UP = r"Beginning rampup time of \d"
_USERS = rf'[:"\n]{COUNT} (Active )?Virtual Users configured'
_ACHIEVED = r"TEST RESULT ?: System achieved \d"
_QUERY = rf"Vuser \d++:query {COUNT} completed in {NUMBER} seconds"
_QUERY_SET = rf"Vuser {COUNT}:Completed \d++ query set\(s\) in {NUMBER} seconds"
_DATABASE = r"([A-Za-z][\w ]{0,20}?)"
# The two figures changed places in version 4.
_RESULTS = (
    rf"System achieved (?P<nopm>{COUNT}) NOPM from (?P<tpm>{COUNT}) (?P<database>{_DATABASE}) TPM",
    rf"System achieved (?P<tpm>{COUNT}) (?P<database>{_DATABASE}) TPM at (?P<nopm>{COUNT}) NOPM",
)


def _detects(log: Log) -> bool:
    return log.has(_ACHIEVED, r"Vuser \d++:[A-Zq]", r"HammerDB CLI v\d")


def _split(log: Log) -> Iterator[Section]:
    """`jobs ID result` quotes a run's result, which is no repeat of that run."""
    told = set()
    for run in log.sections(_STARTED, _RAMP_UP, _USERS, _ACHIEVED):
        result = run.search(r'(System achieved [\w ]{1,200}+)("?)')
        if not (result and result[2] and result[1] in told):
            yield run
        if result:
            told.add(result[1])


def _read(run: Section) -> Iterator[Result]:
    # The others go on without a user that failed, and the result counts it as active all the same.
    if lost := run.word(r"(Vuser \d++:FINISHED FAILED)"):
        raise failed(run.word(r"(Error in Virtual User [^\n]*+)") or lost)
    version = run.before(r"HammerDB (?:CLI )?v(\S{1,20}+)")
    if found := next(filter(None, map(run.search, _RESULTS)), None):
        if not int(found["nopm"]):
            raise failed(found[0])
        figures = {"nopm": figure(found["nopm"]), "tpm": figure(found["tpm"])}
        yield Result({**figures}, concurrency=_active_users(run), work=found["database"], version=version)
    elif ":Executing Query" in run.text:
        yield from _queries(run, version)
    elif run.search(f"{_RAMP_UP}|{_USERS}|{_ACHIEVED}") or "FINISHED SUCCESS" not in run.text:
        raise cut_off()
    # What is left built or checked a schema.


def _active_users(run: Section) -> int | None:
    if sessions := run.count(rf"= {COUNT} Active Sessions configured"):
        return sessions
    users = run.search(_USERS)
    # Before version 3 the count includes the monitor, which runs no transactions.
    return users and max(int(users[1]) - (not users[2]), 1)


def _queries(run: Section, version: str) -> Iterator[Result]:
    """TPROC-H. Each user runs every query, which gives repeats."""
    users = len(set(re.findall(rf"Vuser {COUNT}:Executing Query", run.text)))
    sets = re.findall(_QUERY_SET, run.text)
    if len({user for user, _ in sets}) < max(users, 1):
        raise cut_off()
    for _, seconds in sets:
        yield Result({"time_ns": figure(seconds, NANOSECONDS["s"])}, "TPROC-H", users, version=version)
    for query in re.finditer(_QUERY, run.text):
        yield Result({"time_ns": figure(query[2], NANOSECONDS["s"])}, f"TPROC-H query {query[1]}", users)


# The database is no part of the default name, so that two can be compared by a tag.
FORMAT = tool("hammerdb", Form(_detects, _split, _read), prints_work=False)
