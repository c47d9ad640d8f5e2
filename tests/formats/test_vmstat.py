import pytest

from apps.formats import vmstat
from apps.formats.model import ParsedRun, Reading
from apps.formats.source import Source
from tests.formats.tools.sample_files import sample

HEADER = (
    "procs -----------memory---------- ---swap-- -----io---- -system-- ------cpu-----\n"
    " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st\n"
)


def rows(*samples):
    return "".join(
        f" 1  0 0 9000 10 450 0 0 0 0 137 {cs} {us} {sy} {100 - us - sy} 0 0\n" for cs, us, sy in samples
    )


SINCE_BOOT, IDLE, STARTING, LOADED = (7, 90, 9), (100, 1, 0), (12000, 20, 10), (20000, 35, 15)
OUTPUT = (
    HEADER + rows(SINCE_BOOT, IDLE, IDLE, STARTING, LOADED) + HEADER + rows(LOADED, STARTING, *[IDLE] * 20)
)
RUN = ParsedRun(
    [Reading("reads", 8, "qps", 10000), Reading("reads", 8, "tps", 500)], facts={"cpu_count": "4"}
)


def costs(runs, text=OUTPUT):
    added, warnings = vmstat.add_costs(runs, Source(text.encode()))
    return {r.metric: r.value for r in added[0].readings if "per_op" in r.metric}, [w.code for w in warnings]


def test_costs_come_from_the_samples_under_load():
    assert costs([RUN]) == ({"context_switches_per_op": 2, "cpu_per_op_us": 200}, [])


def test_it_is_found_alone_and_inside_a_log():
    log = sample("sysbench/cpu.log")
    assert [vmstat.detects(Source(text.encode())) for text in (OUTPUT, log + OUTPUT, log)] == [
        True,
        True,
        False,
    ]
    assert costs([RUN], log + OUTPUT + log) == costs([RUN])


def test_without_the_number_of_cpus_only_switches_are_derived():
    assert costs([ParsedRun(RUN.readings)]) == ({"context_switches_per_op": 2}, ["cpu_count_unknown"])


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([RUN, RUN], OUTPUT),
        ([ParsedRun([*RUN.readings, Reading("reads", 16, "qps", 15000)])], OUTPUT),
        ([ParsedRun([Reading("sort", None, "time_ns", 5)])], OUTPUT),
        ([RUN], HEADER + rows(SINCE_BOOT)),
    ],
    ids=["two runs", "a sweep", "no rate", "no samples"],
)
def test_what_cannot_be_attributed_is_a_warning(runs, text):
    assert costs(runs, text) == ({}, ["vmstat_unused"])
