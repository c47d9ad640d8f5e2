import re

import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, repeats, sample, warnings

RUN = sample("go-ycsb/run.log")


def test_the_last_report_counts():
    metrics = points(RUN)[None, 16]
    assert (metrics["ops_per_s"], metrics["latency_avg_ms"], metrics["update_latency_p99_ms"]) == (
        16000,
        0.98,
        2.46,
    )


def test_an_old_version_has_no_total_and_coarse_percentiles():
    old = re.sub(r"TOTAL.*\n|[59][05]th\(us\): \d+, ", "", RUN).replace("2460", "3000")
    assert points(old)[None, 16]["ops_per_s"] == 16000
    assert repeats(old, "update_latency_p99_ms")[0].resolution == 1
    with pytest.raises(InputError, match="cut off"):
        points(old[: old.rindex("UPDATE")])


def test_errors_are_a_warning():
    errors = RUN[RUN.rindex("UPDATE") :].replace("UPDATE", "UPDATE_ERROR").replace("99800", "50000")
    assert "50,000 of its 250,000" in warnings(RUN + errors)


def test_its_running_total_gives_a_timeline():
    reports = "".join(
        f"TOTAL - Takes(s): {n}.0, Count: {done}, OPS: 1.0, Avg(us): 5\n" for n, done in ((10, 50), (20, 70))
    )
    first, rest = re.sub(
        r"(?s)\n[A-Z]+ +- Takes.*?\n(?=[^\n]*Run finished)", "\n", sample("go-ycsb/run.log"), count=1
    ).split("Run finished")
    (timeline,) = parse(f"{first}{reports}Run finished{rest}").runs[0].timelines
    assert (timeline.seconds, timeline.metrics) == ([10, 20], {"ops_per_s": [5, 2]})


def test_the_mix_and_the_options_that_differ_from_the_defaults_tell_the_work():
    rate = repeats(RUN, "ops_per_s")[0]
    assert (rate.work, rate.details.options) == ("50% read + 50% update", ("recordcount 10000",))
