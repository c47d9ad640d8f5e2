import pytest

from tests.samples import nightly, single, store, study

OLD, NEW = "glibc · 4.4.0-104 · none", "glibc · 4.4.0-109 · pti=on"


@pytest.fixture
def mariadb(project):
    study(project, "mariadb-allocators")


def sweep(metrics_at, **tags):
    results = [{"workload": "w", "concurrency": level, "metrics": each} for level, each in metrics_at.items()]
    return {"tags": tags, "results": results}


def test_each_workload_has_a_chart_with_a_line_for_each_configuration(mariadb, show):
    page = show("explore/")
    assert [(plot["title"], plot["x"]["scale"], len(plot["lines"])) for plot in page.plots] == [
        ("oltp_read_only", "log2", 4),
        ("oltp_read_write", "log2", 4),
    ]
    assert page.lines("oltp_read_write")[NEW][256] == 164_281
    assert "<td>164,281 (−27.7%)</td>" in page.html


def test_ticks_are_any_of_a_tags_values_and_all_of_the_tags(mariadb, show):
    page = show("explore/?tag.kernel=4.4.0-104&tag.kernel=4.4.0-109&tag.allocator=glibc")
    assert list(page.lines()) == ["4.4.0-104 · none", "4.4.0-109 · pti=on"]


def test_a_count_allows_for_the_other_tags_ticks_only(mariadb, show):
    facets = show("explore/?tag.kernel=4.4.0-104").context["facets"]
    counts = {facet.name: [value.count for value in facet.values] for facet in facets}
    assert counts == {"kernel": [2, 2], "mitigations": [2, 0], "allocator": [1, 1]}


def test_an_empty_value_chooses_the_configurations_without_the_tag(project, show):
    store(project, nightly(0), nightly(1, allocator="glibc"))
    assert list(show("explore/?tag.allocator=").lines()) == ["hardware box, kernel 6.1"]


def test_relative_sets_each_line_against_its_own_tracks_earliest(mariadb, show):
    lines = show("explore/?view=relative").lines("oltp_read_write")
    assert {label: round(line[256], 2) for label, line in lines.items()} == {
        NEW: -27.65,
        "tcmalloc · 4.4.0-109 · pti=on": -2.69,
    }


def test_the_baseline_may_be_a_tags_value_or_one_configuration(mariadb, project, show):
    assert [
        label.split()[0] for label in show("explore/?view=relative&baseline=allocator=glibc").lines()
    ] == ["tcmalloc"] * 2
    first = project.configurations.earliest("id")
    lines = show(f"explore/?view=relative&baseline={first.id}").lines()
    assert len(lines) == 3
    assert OLD not in lines


def test_a_point_tells_its_value_spread_repeats_change_and_run(project, show):
    spread = {"qps": {"value": 900, "stddev": 30, "n": 5}}
    runs = store(
        project,
        sweep({1: {"qps": 100}, 8: {"qps": 1000}}, kernel="a"),
        sweep({1: {"qps": 90}, 8: spread}, kernel="b"),
    )
    point = show("explore/").plots[0]["lines"][1]["points"][1]
    assert point["value"] == "900 ± 30 queries/s"
    assert point["detail"] == "5 repeats\n−10.0% against a"
    assert (point["error"], point["run"]) == (pytest.approx(30), runs[1].id)
    for view, y, error in (("relative", -10, 3), ("per_client", 112.5, 3.75)):
        point = show(f"explore/?view={view}").plots[0]["lines"][-1]["points"][1]
        assert (point["y"], point["error"]) == pytest.approx((y, error))


def test_latency_is_drawn_against_throughput_in_the_order_of_concurrency(project, show):
    measured = {1: (100, 1), 8: (700, 2), 64: (500, 30)}
    store(
        project,
        sweep(
            {
                n: {"qps": qps, "latency_p95_ms": ms, "latency_avg_ms": 0.5}
                for n, (qps, ms) in measured.items()
            }
        ),
    )
    [line] = show("explore/?view=latency&metric=latency_p95_ms").lines().values()
    assert list(line.items()) == list(measured.values())


def test_the_scalability_fit_runs_through_the_points_and_its_table_has_the_parameters(project, show):
    store(
        project,
        sweep(
            {n: {"qps": 1000 * n / (1 + 0.05 * (n - 1) + 0.001 * n * (n - 1))} for n in (1, 4, 16, 32, 128)}
        ),
    )
    page = show("explore/?view=scalability")
    dots, curve = page.plots[0]["lines"]
    assert curve["points"][-1]["y"] == pytest.approx(dots["points"][-1]["y"])
    assert "<td>32</td><td>1,000</td><td>0.05</td><td>0.001</td>" in page.html


@pytest.mark.parametrize(("name", "bars"), [("myrocks-memory", 2), ("nuc-fileio", 18)])
def test_results_with_no_concurrency_or_only_one_are_bars(project, show, name, bars):
    study(project, name)
    plot = show("explore/").plots[0]
    assert (plot["x"]["scale"], len(plot["lines"])) == ("bars", bars)


def test_each_workload_shows_its_own_main_metric(project, show):
    results = [
        {"workload": "sql", "metrics": {"latency_avg_ms": 2, "qps": 9}},
        {"workload": "load", "metrics": {"time_s": 3}},
    ]
    store(project, {"results": results})
    assert [plot["subtitle"].split()[0] for plot in show("explore/").plots] == ["qps", "time_s"]


def test_a_logarithmic_axis_gives_way_rather_than_lose_a_zero(project, show):
    store(project, sweep({0: {"qps": 5, "tps": 1}, 8: {"qps": 0, "tps": 2}}))
    plot = show("explore/?y=log").plots[0]
    assert (plot["x"]["scale"], plot["y"]["scale"]) == ("from_zero", "from_zero")
    assert "linear" in plot["y"]["title"]
    assert show("explore/?y=log&metric=tps").plots[0]["y"]["scale"] == "log"


def test_what_does_not_fit_a_page_is_a_link_away(project, show):
    store(project, nightly(0, workloads=50), nightly(1, workloads=1, kernel="6.2"))
    assert [len(show(f"explore/?page={page}").plots) for page in (1, 2)] == [48, 2]
    assert "the newest 1 of 2 configurations" in show("explore/?limit=1").html


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("tag.hardware=other", "No configuration has all these tags"),
        ("metric=other", "Nothing was measured here"),
        ("view=relative", "needs a second configuration"),
        ("view=latency", "No latency beside a throughput"),
        ("view=per_client", "No throughput by concurrency"),
        ("view=scalability", "No throughput by concurrency"),
    ],
)
def test_a_view_with_nothing_to_draw_says_why(project, show, query, advice):
    store(project, single(0, qps=5))
    assert advice in show(f"explore/?{query}").html


def test_a_branch_is_chosen_from_the_tracked_ones_and_then_the_newest(project, show):
    project.tracked_branches = ["10.*"]
    project.save()
    speeds = {"main": 1, "10.11": 2, "10.6": 3, "old-fix": 4, "new-fix": 5}
    store(
        project,
        *(nightly(speed, speed, noise=0) | {"branch": name} for name, speed in speeds.items()),
        nightly(6, kernel="only on main"),
    )
    page = show("explore/?branch=10.6")
    assert page.context["explorer"].catalogue.other_branches == ["10.6", "10.11", "new-fix", "old-fix"]
    assert [line[1] for line in page.lines().values()] == [2700]
    assert page.plots[0]["about"].endswith("branch 10.6")
    assert show("explore/?branch=main").lines()["6.1"][1] == 900
    assert "No run is on this branch" in show("explore/?branch=gone").html
