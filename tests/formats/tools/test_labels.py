from itertools import chain, zip_longest

import pytest

from tests.formats.tools.sample_files import parse, points, readings, sample, warnings

LOG = sample("redis-benchmark/old.log")


def interleaved(**logs):
    labelled = ([f"{host}: {line}\n" for line in log.splitlines()] for host, log in logs.items())
    return "".join(chain.from_iterable(zip_longest(*labelled, fillvalue="")))


def test_the_lines_of_several_hosts_are_sorted_out_and_are_no_repeats():
    assert points(interleaved(db1=LOG, db2=LOG.replace("80000", "70000"))) == {
        ("GET (db1)", 50): {"requests_per_s": 80000},
        ("GET (db2)", 50): {"requests_per_s": 70000},
    }


def test_a_failure_names_its_host():
    text = interleaved(db1=sample("sysbench/cpu.log"), db2=sample("sysbench/cpu.log")[:400])
    assert 'of the output of "db2"' in warnings(text)


@pytest.mark.parametrize(
    "label",
    [
        lambda n: f"{n}: ",
        lambda n: f"[db1] {'err' if n % 5 == 4 else 'out'}: ",
        lambda n: f"box run[{n // 9}]: ",
    ],
)
def test_line_numbers_streams_and_process_ids_are_no_hosts(label):
    text = sample("pgbench/progress.log") * 2
    assert parse("".join(f"{label(n)}{line}\n" for n, line in enumerate(text.splitlines()))) == parse(text)


def test_a_remark_that_quotes_the_tool_is_no_label():
    text = sample("pgbench/progress.log")
    assert readings(f"{text}number goos: linux\n") == readings(text)
