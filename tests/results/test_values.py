import numpy as np

from apps.detection.order import Position, Segment
from apps.results.models import Run, Series
from apps.results.values import latest_values, run_values
from tests.samples import single, store


def rows(project, line, depth=10, branches=None, **narrowing):
    """{metric: its values, oldest first}"""
    (values,) = latest_values([line], depth, branches=branches, **narrowing)
    names = dict(Series.objects.filter(metric__project=project).values_list("id", "metric__name"))
    return {
        names[id_]: row[~np.isnan(row)].tolist()
        for id_, row in zip(values.series_ids, values.value, strict=True)
    }


def test_runs_are_counted_per_series(project):
    runs = store(
        project, single(0, rare=1, qps=10), *(single(night, qps=10 + night) for night in range(1, 6))
    )
    assert rows(project, [Segment(runs[0].configuration_id)], depth=2) == {"rare": [1], "qps": [14, 15]}


def test_a_line_joins_its_segments_in_order_of_time(project):
    new_kernel = {"tags": {"hardware": "box", "kernel": "7"}}
    old, first, _, second = store(
        project,
        single(0, qps=1),
        single(1, qps=2) | new_kernel,
        single(2, qps=9),
        single(3, qps=3) | new_kernel,
    )
    line = [Segment(first.configuration_id), Segment(old.configuration_id, Position.of(first))]
    assert rows(project, line) == {"qps": [1, 2, 3]}
    assert rows(project, [Segment(first.configuration_id, since=Position.of(second))]) == {"qps": [3]}


def test_equal_times_are_ordered_by_arrival(project):
    runs = store(project, *(single(0, qps=n) | {"commit": str(n)} for n in (1, 2, 3)))
    assert rows(project, [Segment(runs[0].configuration_id, Position.of(runs[1]).after)]) == {"qps": [1, 2]}


def test_excluded_runs_other_branches_and_other_series_are_left_out(project):
    runs = store(project, single(0, qps=1, tps=7), single(1, qps=2), single(2, qps=3) | {"branch": "try"})
    Run.objects.filter(id=runs[1].id).update(excluded=True)
    qps = Series.objects.get(metric__name="qps").id
    assert rows(project, [Segment(runs[0].configuration_id)], branches=[""], series_ids=[qps]) == {"qps": [1]}


def test_a_run_s_own_values_have_nan_for_what_is_unknown(project):
    (run,) = store(project, single(0, qps={"value": 5, "stddev": 0.5}))
    (values,) = run_values([run.id])
    assert (values.value.tolist(), values.stddev.tolist(), values.run_ids.tolist()) == (
        [[5]],
        [[0.5]],
        [[run.id]],
    )
    assert np.isnan(values.n).all()


def test_spreads_stay_with_their_values_among_values_that_have_none(project):
    spread = {"value": 2, "stddev": 0.5, "n": 3}
    runs = store(
        project, single(0, a=1, b=spread, c=3), single(1, a=spread, b=1, c={"value": 3, "stddev": 1})
    )
    first, second = run_values([run.id for run in runs])
    np.testing.assert_equal([first.stddev.T, first.n.T], [[[np.nan, 0.5, np.nan]], [[1, 3, 1]]])
    np.testing.assert_equal([second.stddev.T, second.n.T], [[[0.5, np.nan, 1]], [[3, 1, np.nan]]])
