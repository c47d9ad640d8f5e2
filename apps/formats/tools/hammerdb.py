"""HammerDB's TPROC-C and TPROC-H, from its command line or its log file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from apps.formats.tools.figures import COUNT, NANOSECONDS, NUMBER, Figures, figure
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import MAX_REPORTS, Progress, Result, cut_off, failed, named
from apps.inputs.errors import quote

_STARTED = r"Vuser 1:RUNNING"
# Its log file has this where virtual users are created, and no line where they start.
_LOG_TITLE = r"Hammerdb Log @"
_RAMP_UP = r"Beginning rampup time of \d"
_USERS = rf'[:"\n]{COUNT} (Active )?Virtual Users configured'
_ACHIEVED = r"TEST RESULT ?: System achieved \d"
_QUERY = rf"Vuser \d++:query {COUNT} completed in {NUMBER} seconds"
_QUERY_SET = rf"Vuser {COUNT}:Completed \d++ query set\(s\) in {NUMBER} seconds"
_DATABASE = r"([A-Za-z][\w ]{0,20}?)"
_ERROR = (
    r"Vuser \d++:((?:[\w/ ]{0,40}?(?:ERROR|Error|Procedure Error|Deadlock)|mysql(?:exec|sel)/|ORA-\d)[^\n]*+)"
)
# What `diset` may be seen to change, of all that changes the work.
_SETTINGS = ("count_ware", "allwarehouse", "keyandthink", "storedprocs", "prepared")
_QUERY_SETTINGS = ("scale_fact", "degree_of_parallel", "maxdop")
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
    for run in log.sections(_LOG_TITLE, _STARTED, _RAMP_UP, _USERS, _ACHIEVED):
        result = run.search(r'(System achieved [\w ]{1,200}+)("?)')
        if not (result and result[2] and result[1] in told):
            yield run
        if result:
            told.add(result[1])


def _read(run: Section) -> Iterator[Result]:
    # The others go on without a user that failed, and the result counts it as active all the same.
    if lost := run.word(r"(Vuser \d++:FINISHED FAILED|Error in Virtual User \d)"):
        raise failed(run.word(r"(Error in Virtual User [^\n]*+)") or lost)
    version = run.before(r"HammerDB (?:CLI )?v(\S{1,20}+)")
    if found := next(filter(None, map(run.search, _RESULTS)), None):
        if not int(found["nopm"]):
            raise failed(found[0])
        figures = {"nopm": figure(found["nopm"]), "tpm": figure(found["tpm"])}
        yield Result(
            {**figures},
            concurrency=_active_users(run),
            work=found["database"],
            version=version,
            progress=lambda: _progress(run),
            caveat=_caveat(run),
            setup=_settings(run, _SETTINGS),
        )
    elif ":Executing Query" in run.text:
        setup = _settings(run, _QUERY_SETTINGS)
        yield from _queries(run, Result({}, version=version, caveat=_caveat(run), setup=setup))
    elif run.search(f"{_RAMP_UP}|{_USERS}|{_ACHIEVED}") or not run.search(f"FINISHED SUCCESS|{_LOG_TITLE}"):
        raise cut_off()
    # What is left built or checked a schema.


def _point(run: Section) -> str:
    return named("concurrency", _active_users(run))


def _settings(run: Section, names: tuple[str, ...]) -> list[str]:
    return [named(name, run.before(rf"_{name} from \S++ to (\S++)")) for name in names]


def _caveat(run: Section) -> str:
    """Unless told to stop at one, a user prints an error and goes on."""
    errors = sum(1 for _ in run.find_all(_ERROR))
    return f"printed {errors:,} errors, the first of them {quote(run.word(_ERROR))}" if errors else ""


def _progress(run: Section) -> list[Progress]:
    """The transaction counter prints at even intervals, with no time."""
    minutes = run.count(rf"Timing test period of {COUNT} in minutes")
    timed = run.text.partition("Timing test period")[2].partition("Test complete")[0]
    rates = [float(rate) for rate in re.findall(rf"\n{COUNT} [\w ]{{1,20}}? tpm(?=\s)", timed)[:MAX_REPORTS]]
    if not minutes or not rates:
        return []
    return [
        Progress([round(60 * minutes * (n + 1) / len(rates), 1) for n in range(len(rates))], {"tpm": rates})
    ]


def _active_users(run: Section) -> int | None:
    if sessions := run.count(rf"= {COUNT} Active Sessions configured"):
        return sessions
    users = run.search(_USERS)
    # Before version 3 the count includes the monitor, which runs no transactions.
    return users and max(int(users[1]) - (not users[2]), 1)


def _queries(run: Section, shared: Result) -> Iterator[Result]:
    """TPROC-H. Each user runs every query, which gives repeats."""
    users = len(set(re.findall(rf"Vuser {COUNT}:Executing Query", run.text)))
    sets = re.findall(_QUERY_SET, run.text)
    if len({user for user, _ in sets}) < max(users, 1):
        raise cut_off()
    timed = [("TPROC-H", seconds) for _, seconds in sets]
    timed += [(f"TPROC-H query {query}", seconds) for query, seconds in re.findall(_QUERY, run.text)]
    for name, seconds in timed:
        figures: Figures = {"time_ns": figure(seconds, NANOSECONDS["s"])}
        yield replace(shared, figures=figures, workload=name, concurrency=users)
        # The doubt is of the run, not of each query.
        shared = replace(shared, caveat="")


# The database is no part of the default name, so that two can be compared by a tag.
FORMAT = tool("hammerdb", Form(_detects, _split, _read, point=_point), prints_work=False)
