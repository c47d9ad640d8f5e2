import re
from html import unescape
from itertools import product
from urllib.parse import urlencode

import pytest

from tests.samples import nightly, single, store, study

KERNELS = "compare/?baseline.kernel=4.4.0-104&candidate.kernel=4.4.0-109"


@pytest.fixture
def mariadb(project):
    study(project, "mariadb-allocators")


def test_all_pairs_share_a_chart_whose_labels_hold_only_the_tags_that_differ(mariadb, show):
    plot = show(KERNELS).plots[0]
    assert plot["x"]["scale"] == "log2"
    assert {
        line["look"]["label"]: (line["look"]["colour"], line["look"]["dash"]) for line in plot["lines"]
    } == {
        "glibc · 4.4.0-104 · none": ("series-1", 1),
        "glibc · 4.4.0-109 · pti=on": ("series-1", 0),
        "tcmalloc · 4.4.0-104 · none": ("series-2", 1),
        "tcmalloc · 4.4.0-109 · pti=on": ("series-2", 0),
    }


def test_an_arrow_marks_the_worst_loss(mariadb, show):
    [callout] = show(f"{KERNELS}&workload=oltp_read_write").plots[0]["callouts"]
    assert callout == {
        "x": 256,
        "label": "−27.7%",
        "colour": "bad",
        "span": [227_077, 164_281],
        "until": None,
    }


def test_the_page_names_the_confounder_and_the_run_to_do_next(mariadb, show):
    html = show(KERNELS).html
    assert "<dt>Confounders</dt><dd>mitigations</dd>" in html
    assert "run kernel 4.4.0-109, mitigations pti=off" in html


def test_a_cell_of_the_heat_map_says_its_verdict_in_words_and_links_to_its_history(mariadb, show):
    cell = r'heat regression shade-3"><a href="/p/mysql/([^"]+)"[^>]*>−27.7%<span class="sr-only"> regression'
    history = show(re.search(cell, show(KERNELS).html)[1].replace("&amp;", "&"))
    assert list(history.lines()["run"].values()) == [227_077, 164_281]


def test_every_configuration_is_set_against_the_first_baseline(mariadb, show):
    table = show(KERNELS).context["charts"].ratios()
    assert ["oltp_read_write qps", "256", "1.00", "0.72", "1.06", "1.04"] in table.rows


def test_tags_that_only_change_together_are_one_effect(mariadb, show):
    kernel, allocator = show(KERNELS).context["forest"]
    assert (kernel.effect.tag, allocator.effect.tag) == ("kernel", "allocator")
    whole, glibc, tcmalloc = kernel.estimates
    zero = next(at for at, label in kernel.scale if label == "0")
    assert glibc.at < whole.at < tcmalloc.at < zero < allocator.estimates[0].at


def test_two_runs_of_one_configuration_are_told_apart_by_their_side(project, show):
    old, new = store(project, nightly(0), nightly(1, 0.5))
    lines = show(f"compare/?baseline.run={old.id}&candidate.run={new.id}").lines()
    assert lines["candidate"][256] / lines["baseline"][256] == pytest.approx(0.5, rel=0.1)


def test_a_workload_is_drawn_in_the_metric_that_regressed(project, show):
    old, new = store(project, single(0, qps=100, latency_p95_ms=1), single(1, qps=100, latency_p95_ms=2))
    [plot] = show(f"compare/?baseline.run={old.id}&candidate.run={new.id}").plots
    assert plot["subtitle"].startswith("latency_p95_ms")


def test_the_picker_offers_tags_configurations_commits_and_runs(project, show):
    store(project, nightly(0) | {"commit": "abc"}, nightly(1, kernel="6.2", allocator="a&b"))
    baseline, candidate = show("compare/").context["pickers"]
    assert list(baseline.groups) == ["Tag", "Configuration", "Commit", "Run"]
    for group, options in baseline.groups.items():
        picks = urlencode(
            {"pick": [options[0].value, candidate.groups["Configuration"][1].value]}, doseq=True
        )
        page = show(f"compare/?{picks}")
        assert page.plots, group
        assert page.context["pickers"][0].chosen == options[0].value


def test_one_side_alone_is_compared_with_everything_else(mariadb, show):
    page = show("compare/?candidate.allocator=tcmalloc")
    assert len(page.lines()) == 4
    assert page.context["swapped"] == "baseline.allocator=tcmalloc"


def test_pairs_past_a_pages_room_each_link_to_themselves(project, show, monkeypatch):
    monkeypatch.setattr("apps.dashboard.charts.sections.INCLUDED_POINTS", 1)
    grid = product([("6.1", "12"), ("6.2", "13")], ["glibc", "jemalloc"])
    runs = (nightly(n, kernel=k, compiler=c, allocator=name) for n, ((k, c), name) in enumerate(grid))
    store(project, *runs)
    page = show("compare/?baseline.kernel=6.1&candidate.kernel=6.2")
    _, second = page.context["pairs"]
    assert page.html.count('class="table-scroll heat-map"') == 1
    (link,) = re.findall(r'href="([^"]+)">Show this pair', page.html)
    alone = show(f"compare/{unescape(link)}")
    assert [section.pair.sentence for section in alone.context["pairs"]] == [second.pair.sentence]
    assert "<dt>Confounders</dt><dd>compiler</dd>" in alone.html
    assert alone.html.count('class="table-scroll heat-map"') == 1


@pytest.mark.parametrize("name", ["run", "commit", "branch"])
def test_links_to_a_comparison_reach_a_tag_that_is_named_like_a_selector(project, show, name):
    runs = store(project, *(nightly(n, **{name: value}) for n, value in enumerate(["cold", "warm"])))
    page = show("compare/")
    [tree], (baseline, _) = page.context["forest"], page.context["pickers"]
    candidate = re.search(r'compare/\?(candidate[^"]+)"', show("").html)[1]
    ticked = urlencode([("configuration", run.configuration_id) for run in runs])
    for query in (f"?{tree.comparison}", f"?{baseline.groups['Tag'][0].value}", f"ticked/?{ticked}"):
        assert [one.pair.changed for one in show(f"compare/{query}").context["pairs"]] == [
            {name: ("cold", "warm")}
        ]
    assert candidate.startswith(f"candidate.tag.{name}=")


def test_effects_lead_with_their_medians_on_a_labelled_scale(project, show):
    study(project, "nuc-fileio")
    page = show("compare/")
    trees = {tree.title: tree for tree in page.context["forest"]}
    kernel, pti = (trees[title] for title in ("kernel 4.8.0-36 → 4.13.0-26", "mitigations pti=off → pti=on"))
    tick = {label: at for at, label in kernel.scale}
    assert tick["−25%"] < kernel.estimates[0].at < pti.estimates[0].at < tick["0"] < tick["+100%"]
    assert {"−10.9%", "−3.8%"} <= set(re.findall(r"<strong>(.*?)</strong>", page.html))


def test_bars_beside_a_sweep_have_a_verdict_and_a_scale_of_their_own(project, show):
    steady = {"workload": "workload-0", "metrics": {"qps": 5}}
    runs = (nightly(0, workloads=1), nightly(1, 0.5, workloads=1, kernel="6.2"))
    store(project, *(run | {"results": [*run["results"], steady]} for run in runs))
    sweep, bars = show("compare/?baseline.kernel=6.1").plots
    assert sweep["verdict"] == "regression" != bars["verdict"]
    assert [plot["y"]["reach"] for plot in show("explore/").plots] == [None, None]
