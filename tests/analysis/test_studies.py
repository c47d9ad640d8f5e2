"""The published studies lead to their authors' conclusions."""

from pathlib import Path

import pytest

from tests.samples import study


@pytest.fixture
def pairs(project, api):
    def of(name, tag, old, new):
        study(project, name)
        return api.get("compare/", {f"baseline.{tag}": old, f"candidate.{tag}": new})["pairs"]

    return of


@pytest.fixture
def effect(api):
    return lambda tag: next(one for one in api.get("effects/")["effects"] if one["tag"] == tag)


def test_the_patched_kernel_costs_mariadb_up_to_28_percent_with_glibc_only(pairs, effect):
    glibc, tcmalloc = pairs("mariadb-allocators", "kernel", "4.4.0-104", "4.4.0-109")
    assert glibc["sentence"] == (
        "With kernel 4.4.0-104 → 4.4.0-109 and mitigations none → pti=on, both workloads regressed, "
        "most of all oltp_read_write: qps fell 6.7% overall and 27.7% at concurrency 256."
    )
    assert glibc["worst"]["change_pct"] == pytest.approx(-27.65, abs=0.01)
    assert glibc["workloads"][1]["scalability"] == "more contention"
    assert glibc["next_run"]["sentence"].endswith("run kernel 4.4.0-109, mitigations pti=off.")
    assert tcmalloc["verdict"] != "regression"
    kernel = effect("kernel")
    assert (kernel["confounders"], kernel["depends_on"]) == (["mitigations"], ["allocator"])
    assert kernel["sentence"].endswith("It depends on allocator: −7.5% with glibc and −0.9% with tcmalloc.")
    assert "depends on kernel or mitigations" in effect("allocator")["sentence"]


def test_the_manual_shows_what_the_product_says(project, api):
    manual = (Path(__file__).parents[2] / "docs/comparing.md").read_text()
    study(project, "mariadb-allocators")
    example = manual.partition("```markdown\n")[2].partition("```")[0]
    answer = api.call("GET", "compare/", query={"baseline.kernel": "4.4.0-104", "format": "markdown"})
    assert example == answer.text.partition("\n### allocator tcmalloc")[0]


def test_mariadbs_read_only_throughput_peaks_at_32_threads(project, api):
    study(project, "mariadb-allocators")
    query = {"workload": "oltp_read_only", "tag.kernel": "4.4.0-104", "tag.allocator": "glibc"}
    (sweep,) = api.get("sweeps/", query)["results"]
    assert (sweep["peak"]["concurrency"], sweep["peak"]["value"]) == (32, 279125)


def test_most_of_the_file_io_loss_came_from_the_kernel_and_not_from_pti(pairs, effect):
    assert all(pair["next_run"]["measured"] for pair in pairs("nuc-fileio", "mitigations", "none", "pti=on"))
    kernel, pti = effect("kernel"), effect("mitigations")
    assert kernel["confounders"] == pti["confounders"] == []
    assert (kernel["median_pct"], pti["median_pct"]) == pytest.approx((-10.9, -3.8), abs=0.05)
    assert "−16.7% with ext4" in kernel["sentence"]
    assert "typically changes throughput_mb_s by −3.8%" in pti["sentence"]


def test_pti_lowers_44_of_48_points_on_the_older_nuc(pairs):
    found = pairs("nuc-sysbench", "mitigations", "pti=off", "pti=on")
    (summary,) = next(
        pair["summary"] for pair in found if pair["candidate"]["tags"]["hardware"] == "NUC5i3ryh"
    )
    assert (summary["points_worse"], summary["points"], round(summary["change_pct"], 1)) == (44, 48, -1.7)


def test_pti_costs_mysql_on_bare_metal_nothing_beyond_the_noise(pairs, effect):
    assert "regression" not in {
        pair["verdict"] for pair in pairs("percona-bare-metal", "mitigations", "none", "pti=on")
    }
    assert effect("kernel")["verdict"] == effect("mitigations")["verdict"] == "no_change"


@pytest.mark.parametrize(
    ("name", "change", "verdict", "words"),
    [
        ("percona-syscalls", ("mitigations", "none", "pti=on"), "regression", "fell 45.1%"),
        ("desktop-pcid", ("mitigations", "none", "pti=on"), "regression", "fell 6.0% overall"),
        ("desktop-load-data", ("mitigations", "none", "pti=on"), "no_change", "no workload regressed"),
        ("myrocks-memory", ("allocator", "jemalloc-3.6.0", "glibc-2.23"), "regression", "rss_gb rose 158.3%"),
    ],
)
def test_the_smaller_studies_read_as_published(pairs, name, change, verdict, words):
    worst = pairs(name, *change)[0]
    assert worst["verdict"] == verdict
    assert words in worst["sentence"]
