import pytest

from tests.samples import nightly, store


def test_each_repeat_is_a_line_and_a_metric_that_stays_zero_is_left_out(project, show):
    [run] = store(project, nightly(0))
    for concurrency, qps in ((8, [10, None, 30]), (8, [11, 21, 31]), (64, [50, 60, 0])):
        metrics = {"qps": qps, "errors_per_s": [0, 0, 0]}
        run.timelines.create(
            workload="w", concurrency=concurrency, seconds=[1, 2, 3], metrics=metrics, variation_pct=71.63
        )
    [figure] = show(f"runs/{run.id}/timelines/").context["sheet"].figures
    assert {line.look.label: [(point.x, point.y) for point in line.points] for line in figure.plot.lines} == {
        "8 · 1": [(1, 10), (3, 30)],
        "8 · 2": [(1, 11), (2, 21), (3, 31)],
        "64 · 1": [(1, 50), (2, 60), (3, 0)],
    }
    assert figure.table.rows[2] == ["64 · 1", "3", "50", "0", "60", "0", "71.6%"]


def test_a_timeline_downloads_as_csv(project, show, client):
    [run] = store(project, nightly(0))
    for workload, metrics in (
        ("=w", {"qps": [10, None]}),
        ("=w", {"tps": [1, 2]}),
        ("other", {"qps": [5, 6]}),
    ):
        run.timelines.create(workload=workload, concurrency=8, seconds=[1, 2], metrics=metrics)
    address = f"{run.get_absolute_url()}timelines/csv/?workload=%3Dw"
    assert f'href="{address}&amp;metric=qps"' in show(f"runs/{run.id}/").html
    assert client.get(address).content.decode("utf-8-sig").splitlines() == [
        "workload,concurrency,repeat,second,qps,tps",
        "'=w,8,1,1,10,",
        "'=w,8,1,2,,",
        "'=w,8,2,1,,1",
        "'=w,8,2,2,,2",
    ]


@pytest.fixture
def stalled(project, api):
    """An hour's baseline, and a candidate that does nothing from second 2,001 to 2,073."""
    old, new = (project.runs.get(id=run["id"]) for run in api.post(nightly(0), nightly(1, kernel="6.2")))
    seconds = list(range(1, 3601))
    for run, rates in ((old, [900] * 3600), (new, [0 if 2000 < at <= 2073 else 880 for at in seconds])):
        for workload in ("a", "b"):
            run.timelines.create(workload=workload, concurrency=8, seconds=seconds, metrics={"qps": rates})
    old.timelines.create(workload="a", concurrency=64, seconds=[1], metrics={"qps": [5]})
    return old, new


@pytest.mark.parametrize("page", ["runs/{}/", "compare/?baseline.kernel=6.1"])
def test_baseline_and_candidate_share_a_chart_that_is_thinned_but_keeps_a_stall(stalled, show, page):
    old, new = stalled
    shown = show(page.format(new.id))
    baseline, candidate = shown.lines("a").values()
    assert list(shown.lines("a")) == [f"baseline, run {old.id}", f"candidate, run {new.id}"]
    assert (set(baseline.values()), set(candidate.values())) == ({900}, {0, 880})
    assert len(candidate) < 400
    [stall] = next(plot for plot in shown.plots if plot["title"] == "a")["callouts"]
    assert (stall["x"], stall["until"], stall["label"].split()) == (2000, 2073, ["73", "s", "stall"])


def test_a_csv_of_two_runs_has_every_report_of_both(stalled, client):
    old, new = stalled
    text = client.get(f"{new.get_absolute_url()}timelines/csv/?baseline={old.id}&workload=a").text
    header, *rows = text.splitlines()
    assert header.endswith("second,qps,run")
    assert (len(rows), rows[0], rows[-1]) == (7200, f"a,8,1,1,900,{old.id}", f"a,8,1,3600,880,{new.id}")


def test_a_stall_is_drawn_first_among_many_workloads_and_a_warm_up_is_none(project, show):
    [run] = store(project, nightly(0))
    project.runs.update(warnings=[{"code": "stall", "message": "…"}], facts={"warmup_s": "10"})
    for workload in "abcdef":
        idle = range(20, 25) if workload == "f" else range(6)
        rates = [0 if second in idle else 900 for second in range(60)]
        run.timelines.create(workload=workload, seconds=list(range(1, 61)), metrics={"qps": rates})
    plots = [plot for plot in show(f"runs/{run.id}/").plots if plot["x"]["title"] == "seconds"]
    assert [(plot["title"], len(plot["callouts"])) for plot in plots] == [
        ("f", 1),
        ("a", 0),
        ("b", 0),
        ("c", 0),
    ]
