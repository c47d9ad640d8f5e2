from itertools import product

import pytest

from tests.samples import nightly, store, study

SPEEDS = {"10.11": 0.8, "10.6": 0.9, "10.6-rc1": 1.0}


@pytest.fixture
def releases(project):
    """Uploaded newest first. jemalloc is twice as fast."""
    grid = product(SPEEDS.items(), [("glibc", 1), ("jemalloc", 2)])
    store(
        project,
        *(
            nightly(night, speed * gain, workloads=2, noise=0, version=version, allocator=allocator)
            for night, ((version, speed), (allocator, gain)) in enumerate(grid)
        ),
    )


def test_a_tag_runs_along_the_axis_in_version_order_with_a_line_for_each_concurrency(releases, show):
    page = show("explore/?along=version&tag.allocator=glibc")
    assert page.plots[0]["x"]["names"] == [[0, "10.6-rc1"], [1, "10.6"], [2, "10.11"]]
    assert list(page.lines()) == ["1", "8", "32", "128", "256"]
    assert page.lines()["1"] == {0: 900, 1: 810, 2: 720}


def test_each_line_is_relative_to_its_own_first_version_or_to_a_chosen_one(releases, show):
    for baseline, changes in (("", [0, -10, -20]), ("version=10.11", [25, 12.5, 0])):
        lines = show(f"explore/?along=version&view=relative&baseline={baseline}").lines()
        assert len(lines) == 10
        assert all(list(line.values()) == pytest.approx(changes) for line in lines.values())


def test_each_value_of_a_tag_has_a_panel_and_a_workloads_panels_share_their_scale(releases, show):
    page = show("explore/?panel=allocator&workload=workload-0")
    glibc, jemalloc = page.plots
    assert [glibc["title"], jemalloc["title"]] == [
        f"workload-0 · allocator {a}" for a in ("glibc", "jemalloc")
    ]
    assert glibc["y"]["reach"] == jemalloc["y"]["reach"] == [720, 28_800]
    assert page.lines(jemalloc["title"])["10.6"][1] == 1620


def test_a_baseline_may_stand_in_another_panel(releases, show):
    [plot] = show("explore/?panel=allocator&workload=workload-0&view=relative&baseline=allocator=glibc").plots
    point = plot["lines"][0]["points"][0]
    assert (point["y"], point["detail"].splitlines()[-1]) == (100, "+100.0% against 10.11 · glibc")


def test_concurrency_may_have_the_panels_once_it_has_left_the_axis(releases, show):
    page = show("explore/?along=version&panel=concurrency&workload=workload-0")
    assert len(page.plots) == 5
    assert page.lines("workload-0 · concurrency 256")["jemalloc"] == {0: 28_800, 1: 25_920, 2: 23_040}


def test_a_moving_tag_that_changes_with_the_axis_breaks_no_line_and_is_named(project, show):
    study(project, "mariadb-allocators")
    page = show("explore/?along=kernel&panel=concurrency&workload=oltp_read_write")
    assert page.plots[0]["x"]["title"] == "kernel, and with it mitigations"
    assert page.lines("oltp_read_write · concurrency 256")["glibc"] == {0: 227_077, 1: 164_281}


def test_a_workloads_panels_stay_on_one_page(project, show):
    store(project, *(nightly(n, workloads=10, allocator=f"a{n}") for n in range(5)))
    assert [len(show(f"explore/?panel=allocator&page={page}").plots) for page in (1, 2)] == [45, 5]


def test_a_tag_with_one_value_left_gives_way_to_the_default(releases, show):
    [plot] = show("explore/?along=version&panel=nothing&tag.version=10.6&workload=workload-0").plots
    assert (plot["title"], plot["x"]["scale"]) == ("workload-0", "log2")
