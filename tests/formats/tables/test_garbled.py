"""Whatever happens to a table, the result is values or a refusal."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.model import Hints
from apps.formats.source import Source
from apps.formats.tables import CSV, LOADERS, WORKBOOKS
from apps.formats.tables.outline import suggest
from apps.inputs.errors import InputError
from tests.formats.tables.sheets import readings, workbook

SEEDED = settings(derandomize=True, deadline=None, max_examples=200, database=None)
WORDS = [
    "workload", "threads", "date", "commit", "kernel", "tag.x", "tag.", "metric", "value", "unit", "better", "qps",
    "Latency p95 (us)", "stddev", "n", "n.qps", "metric.", "64 threads", "Total", "ms", "(s)", "", "", "-", "1", "8", "1,234",
    "1.5", "1e999", "nan", "5±1%", "2 ms", "03/04/2018", "99999", "lower", "glibc", '"', "#", "٣", "²", "\0",
    "Notes", "Loss", "Average", "Run", "Run 1", "Query", "time", "4.4", "4.4 (qps)", "Kernel 4.9", "(", "5%", "0",
]  # fmt: skip
SAMPLE = (
    'Nightly\nkernel,date,threads,qps,stddev,Latency (ms)\n4.4,31/01/2018,8,"1,234.5",2,1±0.1\nTotal,,,5,,\n'
)
HINTS = st.builds(
    Hints,
    metric=st.sampled_from(["", "", "qps", "?"]),
    columns=st.sampled_from(["", "", "threads", "kernel", "date", "workload", "?"]),
    header=st.sampled_from(["", "", "", "none", "2"]),
    by_column=st.dictionaries(
        st.sampled_from(["column.1", "column.2", "unit.2", "better.2"]),
        st.sampled_from(
            ["value", "metric", "tag", "note", "workload", "stddev", "repeats", "metric_name", "ms"]
        ),
        max_size=2,
    ),
    decimal=st.sampled_from([None, "point", "comma"]),
)


@st.composite
def garbled(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.integers(0, 20))
        data = (
            data[:start] + draw(st.binary(max_size=4) | st.sampled_from(WORDS).map(str.encode)) + data[end:]
        )
    return data


@st.composite
def grids(draw):
    width = draw(st.integers(1, 4))
    rows = draw(st.lists(st.lists(st.sampled_from(WORDS), min_size=width, max_size=width), max_size=4))
    return "\n".join(map(draw(st.sampled_from(",;\t| ")).join, rows)).encode()


def assert_values_or_refusal(kind, data, hints):
    source = Source(data)
    kind.detects(source)
    with suppress(InputError):
        suggest(LOADERS[kind.name](source, hints.limits), hints, None)
    with suppress(InputError):
        runs = kind.parse(source, hints).runs
        assert runs
        assert all(
            isinstance(reading.value, float) and reading.metric for run in runs for reading in run.readings
        )


@SEEDED
@given(garbled(SAMPLE.encode()) | grids(), HINTS)
def test_garbled_text_gives_values_or_a_refusal(data, hints):
    assert_values_or_refusal(CSV, data, hints)


@settings(SEEDED, max_examples=40)
@given(garbled(workbook([["threads", "qps"], [1, 2.5]])))
def test_a_garbled_workbook_gives_values_or_a_refusal(data):
    assert_values_or_refusal(WORKBOOKS[0], data, Hints())


@SEEDED
@given(st.floats(-1e12, 1e12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_reads_the_same_in_every_country(value, marks):
    cell = f"{value:,.2f}".translate(str.maketrans(",.", marks))
    assert readings(f"workload;qps\nw;{cell}\n")[0][1] == float(f"{value:.2f}")
