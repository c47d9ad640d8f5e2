"""What holds for the output of any tool."""

import csv
import io
import json
import re
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.metrics import spec_of
from apps.formats.model import Hints, Limits
from apps.formats.secrets import scrub
from apps.inputs.errors import InputError, TooLargeError
from tests.formats.tools.sample_files import (
    FAILED,
    FOLDER,
    FORMATS,
    GOOD,
    detected,
    parse,
    points,
    readings,
    sample,
    source_of,
    warnings,
)

LOGS = [name for name in GOOD if not re.search("json|csv", name)]
# A cut leaves these with an earlier report on the same run, which reads like a last one.
REPORTED_REPEATEDLY = ("status-interval", "normal-and-json", "checkpoints-to-the-end")


def each_line(template):
    return lambda text: "".join(template.format(line) for line in text.splitlines())


SAVED = {
    "prompts": lambda text: f"me@box:~$ ./bench.sh\n{text}me@box:~$ ",
    "colours": each_line("\x1b[1;32m{}\x1b[0m\x1b[K\n"),
    "window title": lambda text: f"\x1b]0;me@box\x07{text}",
    "GitHub timestamps": each_line("2025-03-01T10:00:00.1234567Z {}\n"),
    "GitHub job and step": each_line("bench\tRun it\t2025-03-01T10:00:00.1234567Z {}\n"),
    "GitLab timestamps": each_line("2025-03-01T10:00:00.123456Z 01O {}\n"),
    "Jenkins timestamps": each_line("[2025-03-01T10:00:00.123Z] {}\n"),
    "ts timestamps": each_line("Mar 01 10:00:00 {}\n"),
    "sbt": each_line("[info] {}\n"),
    "Cloud Build": each_line('Step #1 - "bench": {}\n'),
    "Compose": each_line("bench-1  | {}\n"),
    "Compose with times": each_line("bench | 2025-03-01T10:00:00.123456789Z {}\n"),
    "pdsh": each_line("db1.example.org: {}\n"),
    "Fabric": each_line("[10.0.0.7] out: {}\n"),
    "syslog": each_line("Mar  1 10:00:00 box bench.sh[812]: {}\n"),
    "containerd": each_line("2025-03-01T10:00:00.123456789Z stdout F {}\n"),
    "kubectl": each_line("[pod/bench-x7k2p/main] {}\n"),
    "logger": each_line("2025-03-01 10:00:00,123 - runner - INFO - {}\n"),
    "seconds since boot": lambda text: "".join(
        f"[{9.5 + n / 7:12.6f}] cloud-init[90]: {line}\n" for n, line in enumerate(text.splitlines())
    ),
    "Docker's log file": lambda text: "".join(
        json.dumps({"log": f"{line}\n", "stream": "stdout"}, separators=",:") + "\n"
        for line in text.splitlines()
    ),
    "CRLF and BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "trailing blanks": each_line("{} \t\n"),
    "indented": each_line("    {}\n"),
    "tabs": lambda text: re.sub("  +", "\t", text),
    "doubled lines": lambda text: text.replace("\n", "\n\n"),
    "no last line feed": str.rstrip,
}


@cache
def as_it_was(name):
    return parse(sample(name))


def test_every_tool_has_samples():
    assert {name.partition("/")[0] for name in GOOD} == set(FORMATS)


@pytest.mark.parametrize("name", GOOD)
def test_a_sample_is_read_by_its_tool_alone_without_warnings(name):
    assert [tool.name for tool in detected(sample(name))] == [name.partition("/")[0]]
    assert not warnings(sample(name))
    assert all(spec_of(reading.metric) for reading in readings(sample(name)))
    assert scrub(source_of(sample(name))).data == sample(name).encode()


@pytest.mark.parametrize("way", SAVED)
def test_output_reads_the_same_however_it_was_saved(way):
    assert [name for name in GOOD if parse(SAVED[way](sample(name))) != as_it_was(name)] == []


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("name", [name for name in GOOD if name.endswith(".csv") and "old" not in name])
def test_csv_reads_the_same_after_a_spreadsheet_saved_it(name, delimiter):
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows(csv.reader(sample(name).splitlines()))
    assert readings(saved.getvalue()) == readings(sample(name))


@pytest.mark.parametrize("name", LOGS)
def test_decimal_commas_give_the_same_values(name):
    with_commas = re.sub(r"(?<=\d)\.(?=\d)", ",", sample(name))
    assert [r.value for r in readings(with_commas)] == [r.value for r in readings(sample(name))]


@pytest.mark.parametrize("name", GOOD)
def test_a_cut_never_changes_a_value(name):
    if any(word in name for word in REPORTED_REPEATEDLY):
        pytest.skip("its earlier reports are complete")
    text, whole = sample(name), {reading[:4] for reading in readings(sample(name))}
    # Every character of a short file, and of the end of a long one.
    for end in {*range(0, len(text), len(text) // 150 + 1), *range(max(len(text) - 150, 0), len(text))}:
        with suppress(InputError):
            assert {reading[2:4] for reading in readings(text[:end])} <= {r[2:] for r in whole}, text[:end]


@pytest.mark.parametrize("name", GOOD)
def test_a_file_of_two_runs_gives_repeats(name):
    assert readings(sample(name) * 2) == readings(sample(name)) * 2


@pytest.mark.parametrize("name", FAILED)
def test_a_failed_run_is_refused_alone_and_a_warning_beside_good_runs(name):
    with pytest.raises(InputError, match=r"run at line \d+( \(.*\))? failed"):
        parse(sample(name))
    tool, _, suffix = name.removeprefix("failed/").partition(".")
    good = next(sample(other) for other in GOOD if other.startswith(f"{tool}/") and other.endswith(suffix))
    for text in (good + sample(name), sample(name) + good):
        assert readings(text) == readings(good)
        assert " failed" in warnings(text)


@pytest.mark.parametrize("name", [name for name in GOOD if name.endswith("json") and "go/" not in name])
def test_cut_off_json_is_a_warning_beside_whole_json(name):
    text = sample(name)
    cut = text[: text.index("{") + 150]
    for mixed in (f"{cut}\n{text}", text + cut):
        assert readings(mixed) == readings(text)
        assert "cut off" in warnings(mixed)


@pytest.mark.parametrize("name", GOOD)
def test_a_tool_reads_past_the_output_of_the_others(name):
    tool = FORMATS[name.partition("/")[0]]
    for other in {
        other.partition("/")[0]: other for other in GOOD if not other.startswith(tool.name)
    }.values():
        mixed = sample(name) + sample(other)
        assert tool in detected(mixed)
        found = tool.parse(source_of(mixed), Hints()).runs[0].readings
        assert [r[:4] for r in found] == [r[:4] for r in readings(sample(name))], other


@pytest.mark.parametrize("name", GOOD)
def test_reading_stops_at_the_limit_on_measurements(name):
    with pytest.raises(TooLargeError, match="over 5 "):
        parse(sample(name) * 6, Hints(limits=Limits(measurements=5)))


def test_warnings_about_many_failed_runs_are_counted():
    parsed = parse(sample("sysbench/cpu.log") + sample("failed/sysbench.log") * 25)
    assert len(parsed.warnings) == 11
    assert "15 more" in parsed.warnings[-1].message


@pytest.mark.parametrize(
    "text",
    [
        "workload,tool,qps\nreads,sysbench 1.0.20,5\n",
        '"workload","qps"\n"SET","5"\n',
        "test,rps\nSET,5\n",
        "Benchmark,threads,time_ns\nBenchmarkJoin,1,5\n",
        '{"tags": {"command": "ls"}, "results": [{"workload": "w", "metrics": {"median": 1, "times": 2}}]}',
    ],
)
def test_tables_and_json_runs_are_not_taken_for_a_tool(text):
    assert detected(text) == []


def test_long_names_are_shortened_and_stay_distinct():
    text = sample("hyperfine/v1.json").replace("sleep", "\\u0000\\ud800" + "x" * 300)
    names = {reading.workload for reading in readings(text)}
    assert len(names) == 2
    assert all(len(name) <= Limits().name_chars and name.isprintable() for name in names)


ODD = [
    "0",
    "-1",
    "1e999",
    "1e-320",
    "9" * 400,
    "9" * 5000,
    "nan",
    "NaN",
    "null",
    "true",
    '"x"',
    "[]",
    "{}",
    "",
    "٣",
]


@st.composite
def mangled(draw, tool):
    text = sample(draw(st.sampled_from([name for name in GOOD if name.startswith(f"{tool}/")])))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = min(start + draw(st.integers(0, 200)), len(text))
        numbers = [found.span() for found in re.finditer(r"\d[\d.e+-]*", text)]
        kind = draw(st.sampled_from(["cut", "splice", "garble", "number", "number"]))
        if kind == "cut":
            text = text[:start] + draw(st.sampled_from(["", text[end:]]))
        elif kind == "splice":
            text = text[:start] + sample(draw(st.sampled_from(GOOD + FAILED)))[end:] + text[end:]
        elif kind == "garble":
            text = text[:start] + draw(st.text(max_size=5)) + text[start + 1 :]
        elif numbers:
            start, end = draw(st.sampled_from(numbers))
            text = text[:start] + draw(st.sampled_from(ODD)) + text[end:]
    return text


@pytest.mark.parametrize("tool", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=80)
@given(data=st.data())
def test_mangled_output_gives_values_or_a_refusal(tool, data):
    source = scrub(source_of(data.draw(mangled(tool))))
    with suppress(InputError):
        for run in FORMATS[tool].parse(source, Hints()).runs:
            assert run.readings
            assert all(isinstance(reading.value, float) for reading in run.readings)
            assert all(len(values) == len(t.seconds) for t in run.timelines for values in t.metrics.values())


def test_the_example_in_the_manual_reads_its_output():
    page = (FOLDER.parents[3] / "docs/adding-a-format.md").read_text()
    output, code = re.findall(r"```(?:text|python)\n(.*?)```", page, re.DOTALL)
    module = {}
    exec(code, module)
    (run,) = module["FORMAT"].parse(source_of(output), Hints()).runs
    assert [r[1:4] for r in run.readings] == [(8, "ops_per_s", 51200.5), (8, "latency_avg_ms", 0.156)]


def test_a_timeline_carries_the_work_of_its_run():
    (run,) = parse(sample("pgbench/progress.log")).runs
    assert run.timelines[0].work == run.readings[0].work == "tpcb-like, scale 1"


def in_words(header):
    return re.sub(r"(?<![^,\"])\w+", lambda name: name[0].replace("_", " ").capitalize(), header)


@pytest.mark.parametrize("spell", [str.upper, str.lower, in_words])
@pytest.mark.parametrize(
    "name", ["redis-benchmark/report.csv", "jmh/modes.csv", "hyperfine/v1.csv", "google-benchmark/rows.csv"]
)
def test_a_tools_csv_is_the_same_with_its_header_spelled_otherwise(name, spell):
    header, rows = sample(name).split("\n", 1)
    rows = re.sub(r"(?<=,)(\d)(?=[,\n])", r"\1.0", rows)  # Counts, as some spreadsheets save them.
    expected = points(sample(name))
    assert points(f"{spell(header)}\n{rows}") == expected
