import json
import re

import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, repeats, sample, warnings


def test_jobs_that_run_side_by_side_add_up():
    found = points(sample("fio/two-jobs.log"))["mixed (randrw, 4k)", 8]
    assert (found["read_iops"], found["write_iops"], found["read_mib_s"]) == pytest.approx(
        (27900, 28800, 109.2)
    )
    assert found["read_latency_avg_ms"] == pytest.approx((14.1 * 0.13464 + 13.8 * 0.14741) / 27.9)
    assert "read_latency_p99_ms" not in found


def test_json_bandwidth_is_in_kib():
    found = points(sample("fio/two-jobs.json"))["mixed (randread, 4k)", 2]
    assert found["read_mib_s"] == pytest.approx(found["read_iops"] * 4 / 1024, rel=1e-3)


def test_both_forms_agree_and_count_once():
    text = sample("fio/normal-and-json.log")
    normal = text[: text.index("{")] + text[text.rindex("}") + 1 :]
    point = "reads (read, 4k)", 2
    assert points(normal)[point] == pytest.approx(points(text)[point], rel=0.05)
    assert len(repeats(text, "read_iops")) == 1


@pytest.mark.parametrize(("name", "iops"), [("log", 270000), ("json", 333958.5)])
def test_of_interim_reports_the_last_is_taken(name, iops):
    assert [r.value for r in repeats(sample(f"fio/status-interval.{name}"), "read_iops")] == pytest.approx(
        [iops]
    )


def test_kb_is_binary_in_version_2_and_decimal_in_version_3():
    old = points(sample("fio/old.log"))["logs (randwrite, 8k)", 16]
    assert (old["write_mib_s"], old["write_latency_avg_ms"], old["write_latency_p99_ms"]) == (40, 3.12, 7.008)
    assert points(sample("fio/unified.log"))["u (randrw, 4k)", 1]["mixed_mib_s"] == pytest.approx(
        122e6 / 2**20
    )


@pytest.mark.parametrize("name", ["two-jobs.log", "two-jobs.json"])
def test_an_interrupted_run_is_refused(name):
    text = sample(f"fio/{name}").replace("Starting 2 processes", "fio: terminating on signal 2")
    with pytest.raises(InputError, match="terminating"):
        parse("fio: terminating on signal 2\n" + text)


def test_the_commas_of_version_1_group_thousands():
    grouped = sample("fio/old.log").replace("bw=40960KB/s, iops=5120 ,", "bw=40,960KB/s, iops=5,120,")
    found = points(grouped)["logs (randwrite, 8k)", 16]
    assert (found["write_mib_s"], found["write_iops"]) == (40, 5120)


@pytest.mark.parametrize(("form", "iops"), [("log", 802 + 798), ("json", 1590.07)])
def test_hosts_add_up(form, iops):
    (found,) = repeats(sample(f"fio/two-hosts.{form}"), "read_iops")
    assert found[:4] == ("rd (randread, 4k)", 4, "read_iops", pytest.approx(iops, abs=0.01))


def test_hosts_whose_processes_have_one_number_still_add_up():
    text = sample("fio/two-hosts.log").replace("28957", "28951")
    assert points(text) == points(sample("fio/two-hosts.log"))


def test_a_host_that_did_not_report_is_a_cut():
    text = sample("fio/two-hosts.log")
    with pytest.raises(InputError, match="cut off"):
        parse(text[: text.rindex("rd: (groupid")])


def test_the_sections_of_a_group_all_count_in_its_concurrency():
    assert list(points(sample("fio/three-sections.json"))) == [("a (randread, 4k)", 12)]


def test_without_its_jobs_runtime_a_groups_concurrency_is_estimated_with_a_warning():
    report = json.loads(sample("fio/three-sections.json"))
    del report["jobs"][0]["job_runtime"]
    report["jobs"][0]["read"] |= {"iops": 2000, "bw": 8000, "lat_ns": {"mean": 5.9e6}}
    assert list(points(json.dumps(report))) == [("a (randread, 4k)", 12)]
    assert "is an estimate" in warnings(json.dumps(report))


def test_what_a_job_did_overrides_a_later_global_section():
    text = sample("doubtful/fio-two-globals.json")
    assert list(points(text)) == [("test (reads, 4k)", 1), ("test (write, 64k)", 2)]
    assert "last [global] section" in warnings(text)


def test_jobs_that_differ_in_an_option_are_no_repeats():
    text = sample("fio/three-sections.json")
    assert [name for name, _ in points(text + text.replace("posixaio", "libaio"))] == [
        "a (randread, 4k) (ioengine=posixaio)",
        "a (randread, 4k) (ioengine=libaio)",
    ]


def test_under_one_iops_of_version_2_keeps_its_throughput_and_latency():
    found = points(sample("fio/old.log").replace("iops=5120", "iops=0"))["logs (randwrite, 8k)", 16]
    assert (found.get("write_iops"), found["write_mib_s"], found["write_latency_avg_ms"]) == (None, 40, 3.12)


def test_a_percentile_in_the_last_bucket_is_no_value():
    text = re.sub(r"99.00th=\[ *\d+\]", "99.00th=[16711680]", sample("fio/old.log"))
    assert repeats(text, "write_latency_p99_ms") == []


def test_errors_that_it_was_told_to_pass_over_are_a_warning():
    text = sample("fio/three-sections.json").replace('"error": 0', '"error": 0, "total_err": 7')
    assert "had 7 I/O errors" in warnings(text)


def test_status_lines_are_the_timeline():
    text = sample("fio/status-line.log").replace("[r=1200KiB/s,w=1200KiB/s][r=300,w=300 IOPS]", "")
    (timeline,) = parse(text).runs[0].timelines
    assert (timeline.seconds, timeline.metrics["read_iops"]) == (
        [2, 3, 4, 5, 6, 7],
        [299, 301, 0, 300, 300, 300],
    )
