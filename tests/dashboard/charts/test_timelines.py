from apps.dashboard.charts.timelines import timeline_figures
from tests.samples import nightly, store


def test_each_repeat_is_a_line_and_a_metric_that_stays_zero_is_left_out(project):
    [run] = store(project, nightly(0))
    for concurrency, qps in ((8, [10, None, 30]), (8, [11, 21, 31]), (64, [50, 60, 0])):
        metrics = {"qps": qps, "errors_per_s": [0, 0, 0]}
        run.timelines.create(workload="w", concurrency=concurrency, seconds=[1, 2, 3], metrics=metrics)
    [figure] = timeline_figures(run)
    assert {line.look.label: [(point.x, point.y) for point in line.points] for line in figure.plot.lines} == {
        "8 · 1": [(1, 10), (3, 30)],
        "8 · 2": [(1, 11), (2, 21), (3, 31)],
        "64 · 1": [(1, 50), (2, 60), (3, 0)],
    }
    assert figure.table.rows[2] == ["64 · 1", "3", "50", "0", "60", "0"]


def test_a_timeline_downloads_as_csv(project, show, client):
    [run] = store(project, nightly(0))
    for workload, metrics in (
        ("=w", {"qps": [10, None]}),
        ("=w", {"tps": [1, 2]}),
        ("other", {"qps": [5, 6]}),
    ):
        run.timelines.create(workload=workload, concurrency=8, seconds=[1, 2], metrics=metrics)
    address = f"{run.get_absolute_url()}timelines/csv/?workload=%3Dw"
    assert f'href="{address}&amp;' in show(f"runs/{run.id}/").html
    assert client.get(address).content.decode("utf-8-sig").splitlines() == [
        "workload,concurrency,repeat,second,qps,tps",
        "'=w,8,1,1,10,",
        "'=w,8,1,2,,",
        "'=w,8,2,1,,1",
        "'=w,8,2,2,,2",
    ]
