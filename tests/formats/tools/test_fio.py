import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, repeats, sample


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
