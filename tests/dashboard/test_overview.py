import sys
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.dashboard.templatetags.sparkline import HEIGHT_PX, WIDTH_PX, points_of
from apps.projects.creation import ensure_project
from tests.samples import nightly, single, store


def test_an_empty_project_shows_the_curl_line(admin, project):
    assert "http://testserver/api/v1/projects/mysql/runs/" in admin.get("/p/mysql/").text


def test_the_overview_leads_with_the_alert_and_its_configuration(admin, api, alert):
    api.post(nightly(9, hardware="other"))
    page = admin.get("/p/mysql/?utm_source=chat")
    assert [each.id for each in page.context["alerts"]] == [alert.id]
    assert page.context["rows"][0].latest == alert.run


def test_a_sparkline_runs_on_from_the_old_kernel_in_the_worst_series(admin, alert):
    trend = admin.get("/p/mysql/").context["rows"][0].trend
    assert trend.series == (alert.worst["workload"], "qps", alert.worst["concurrency"])
    assert len(trend.values) == 9
    assert trend.values[-1] / trend.values[-2] == pytest.approx(0.7, abs=0.04)


def test_a_sparkline_prefers_throughput_to_latency(admin, api):
    api.post(single(0, latency_avg_ms=2, tps=500))
    assert admin.get("/p/mysql/").context["rows"][0].trend.values == [500]


def test_a_branch_speaks_only_for_a_configuration_that_has_no_other_run(admin, api):
    branch = {"branch": "feature"}
    main, _, only = api.post(nightly(0), nightly(1, 0.5) | branch, nightly(2, kernel="6.2") | branch)
    rows = admin.get("/p/mysql/").context["rows"]
    assert [(row.latest.id, bool(row.trend)) for row in rows] == [(only["id"], False), (main["id"], True)]


def test_noise_looks_flat_and_a_loss_does_not():
    heights = [y for _, y in points_of([100, 101, 99])]
    assert max(heights) - min(heights) < HEIGHT_PX / 8
    assert points_of([100, 70]) == [(0, 0), (WIDTH_PX, HEIGHT_PX)]


@pytest.mark.parametrize("values", [[0], [0, 0], [-5, 5], [1e308, -1e308]])
def test_a_sparkline_stays_in_its_box(values):
    assert all(0 <= x <= WIDTH_PX and 0 <= y <= HEIGHT_PX for x, y in points_of(values))


def test_many_configurations_come_a_page_at_a_time_and_can_be_searched(admin, project):
    store(project, *(nightly(0, workloads=1, hardware=f"box-{number:03}") for number in range(500)))
    assert len(admin.get("/p/mysql/").context["rows"]) == 15
    assert len(admin.get("/p/mysql/?page=34").context["rows"]) == 5
    (row,) = admin.get("/p/mysql/?q=BOX-123").context["rows"]
    assert row.latest.configuration.tags["hardware"] == "box-123"


def test_the_number_of_queries_does_not_grow_with_the_data(admin, api_for):
    def queries(slug, machines, nights, workloads):
        project = ensure_project(slug)
        for machine in range(machines):
            steady = [nightly(night, 1, workloads, hardware=f"m{machine}") for night in range(nights)]
            slow = nightly(nights, 0.7, workloads, hardware=f"m{machine}", kernel="6.2", mitigations="pti=on")
            api_for(project).post(*steady, slow)
        alert = project.alerts.earliest("id")
        lists = [f"/p/{slug}/{page}" for page in ("", "?q=6.2+m", "runs/", "alerts/", "upload/", "badge.svg")]
        return [count(page) for page in ("/", *lists, alert.get_absolute_url(), alert.run.get_absolute_url())]

    def count(page):
        with CaptureQueriesContext(connection) as made:
            assert admin.get(page).status_code == 200
        return len(made)

    assert queries("small", 1, 6, 2) == queries("large", 4, 10, 5)


def test_the_badge_follows_the_alerts(admin, api):
    def badge():
        response = admin.get("/p/mysql/badge.svg")
        assert response.headers["Content-Type"] == "image/svg+xml"
        return response.context["status"].text

    assert badge() == "no runs"
    api.post(*map(nightly, range(8)))
    assert badge() == "no regressions"
    api.post(nightly(8, 0.7))
    assert badge() == "1 regression"


def test_the_project_list_counts_open_alerts(admin, alert):
    assert "1 open alert<" in admin.get("/").text


def test_the_token_command_names_the_data_directory_and_only_to_a_site_admin(admin, api, client, settings):
    api.call("PATCH", "", {"public": True})
    assert f"benchsite token create mysql --data-dir {settings.DATA_DIR}<" in admin.get("/p/mysql/").text
    assert "benchsite token create mysql --data-dir DIR<" in client.get("/p/mysql/").text


def test_the_token_command_has_its_path_where_benchsite_is_not_on_the_path(project, admin, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert f"<code>{Path(sys.executable).with_name('benchsite')} token create" in admin.get("/p/mysql/").text
