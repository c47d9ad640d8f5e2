import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import OperationalError, connection, transaction
from django.test.utils import CaptureQueriesContext

from apps.analysis.models import Judgement
from apps.detection import replay
from apps.judging import edits
from apps.judging.judge import analyse
from apps.results.models import Metric, Run, Track
from apps.results.settings import MetricChange
from tests.samples import nightly, single, store


def before_saving(monkeypatch, action):
    """Do something once, between computing a verdict and saving it."""
    actions, rule = [action], replay.step

    def interrupted(*arguments):
        ruling = rule(*arguments)
        while actions:
            actions.pop()()
        return ruling

    monkeypatch.setattr(replay, "step", interrupted)


def in_another_connection(action):
    def run():
        action()
        connection.close()

    if connection.vendor == "sqlite":
        return action()
    thread = threading.Thread(target=run)
    thread.start()
    return thread.join()


def fail(error):
    def action():
        raise error

    return action


def test_a_run_whose_analysis_fails_is_failed_and_holds_up_no_other(steady, monkeypatch):
    before_saving(monkeypatch, fail(ZeroDivisionError()))
    first, second = steady.api.post(nightly(10), nightly(11, 0.8))
    failed = steady.api.get(f"runs/{first['id']}/")
    assert (failed["verdict"], failed["warnings"][0]["code"]) == ("failed", "analysis_failed")
    assert [alert["run"] for alert in steady.alerts()] == [second["id"]]


def test_a_database_fault_leaves_the_run_pending(project, monkeypatch):
    (run,) = store(project, nightly(0))
    before_saving(monkeypatch, fail(OperationalError()))
    with pytest.raises(OperationalError):
        analyse(run.track_id)
    assert Run.objects.get().verdict == "pending"
    assert (analyse(run.track_id), analyse(run.track_id)) == (1, 0)


def test_a_time_box_judges_at_least_one_run(project):
    first, _ = store(project, nightly(0), nightly(1))
    assert analyse(first.track_id, seconds=0) == 1


@pytest.mark.skipif(connection.vendor != "sqlite", reason="On PostgreSQL an edit waits for the track's lock")
class TestWhatLandsMeanwhile:
    def test_an_exclusion_is_not_lost(self, steady, monkeypatch):
        before_saving(monkeypatch, lambda: edits.set_excluded(Run.objects.latest("id"), True))
        assert steady.post(10, 0.8).alerts() == []

    def test_a_triage_is_not_lost(self, steady, monkeypatch):
        route = f"alerts/{steady.post(10, 0.8).alerts()[0]['id']}/"
        before_saving(monkeypatch, lambda: steady.api.call("PATCH", route, {"state": "accepted"}))
        assert steady.post(11, 0.8).story() == [(10, "accepted")]
        assert steady.verdict(11) != "regression"

    def test_a_setting_is_not_lost(self, steady, monkeypatch):
        change = MetricChange(better="lower")
        before_saving(monkeypatch, lambda: edits.change_metric(Metric.objects.get(), change))
        assert steady.post(10, 0.8).verdict(10) == "improvement"


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no row locks")
@pytest.mark.django_db(transaction=True)
def test_a_worker_passes_over_a_locked_track_and_judges_another(project):
    busy, free = store(project, nightly(0), nightly(0, hardware="other"))
    judged = []
    with transaction.atomic():
        Track.objects.select_for_update(no_key=True).get(id=busy.track_id)
        in_another_connection(lambda: judged.extend(analyse(run.track_id) for run in (busy, free)))
    assert judged == [0, 1]


@pytest.mark.parametrize("factor", [1, 0.8])
def test_the_number_of_queries_does_not_depend_on_the_series(api, project, factor):
    def queries(workloads):
        shape = {"workloads": workloads, "hardware": str(workloads)}
        api.post(*(nightly(night, **shape) for night in range(5)))
        (run,) = store(project, nightly(5, factor, **shape))
        with CaptureQueriesContext(connection) as captured:
            analyse(run.track_id)
        return len(captured)

    assert queries(2) == queries(220)


def test_a_run_keeps_under_twelve_bytes_a_measurement(api):
    def run(night):
        results = nightly(night, workloads=40)["results"]
        return single(night) | {"results": [one | {"workload": str(n)} for n, one in enumerate(results)]}

    last = api.post(*map(run, range(6)))[-1]
    assert len(Judgement.objects.get(run=last["id"]).figures) < 12 * 200


def test_a_runs_comparison_is_the_one_behind_its_verdict(steady):
    before = steady.post(10, 0.9).run(10)
    steady.decide("accepted")
    steady.pin(10)
    assert steady.run(10)["comparison"] == before["comparison"]
    assert before["comparison"]["verdict"] == before["verdict"] == "regression"
    assert before["comparison"]["summary"][0]["change_pct"] == pytest.approx(-10, abs=1)


@pytest.mark.django_db(transaction=True)
def test_two_workers_on_one_track_judge_each_run_once(steady, project):
    runs = store(project, *(nightly(night, 0.8) for night in range(10, 14)))

    def work(_):
        with closing(connection):
            return analyse(runs[0].track_id)

    with ThreadPoolExecutor(2) as workers:
        assert sum(workers.map(work, range(2))) == 4
    assert (len(steady.alerts()), steady.events()) == (1, ["opened", "confirmed"])


def test_a_wide_runs_gate_says_from_its_kept_brief_what_all_its_figures_say(api, monkeypatch):
    monkeypatch.setattr("apps.analysis.figures.BRIEF_ABOVE_SERIES", 100)
    *_, run = api.post(*(nightly(n, 0.9 if n == 5 else 1, workloads=60) for n in range(6)))
    stored, route = Judgement.objects.filter(run=run["id"]), f"runs/{run['id']}/gate/"
    figures = stored.get().figures
    stored.update(figures=b"never read")
    report = api.call("GET", route).text
    assert "the worst 50 of 60 rows" in report
    for brief in (b"", zlib.compress(b'{"of": "an earlier release"}')):
        stored.update(figures=figures, brief=brief)
        assert api.call("GET", route).text == report
