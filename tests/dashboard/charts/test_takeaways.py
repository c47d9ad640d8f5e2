"""What is taken from a chart is what the chart shows."""

import csv
import re
from html import unescape

import pytest

from apps.dashboard.views.charts import sheet_at
from apps.formats.source import Source
from apps.inputs.errors import InputError
from apps.projects.creation import ensure_project
from apps.results.ingest import ingest
from tests.samples import nightly, store, study

KERNELS = "baseline.kernel=4.4.0-104&candidate.kernel=4.4.0-109"


@pytest.fixture
def read_csv(client):
    def read_csv(address):
        return list(csv.DictReader(client.get(address).content.decode("utf-8-sig").splitlines()))

    return read_csv


def mixed(night, factor, **tags):
    """Each workload has a sweep, and a result with no concurrency."""
    run = nightly(night, factor, workloads=2, **tags)
    plain = [{"workload": f"workload-{n}", "metrics": {"qps": 500 * factor}} for n in range(2)]
    return run | {"results": run["results"] + plain}


@pytest.mark.parametrize(
    "address",
    [
        "explore/",
        "explore/?view=relative&panel=allocator",
        "explore/?along=kernel&panel=concurrency&workload=workload-1",
        "explore/?view=scalability",
        "compare/?baseline.kernel=6.1",
        "history/?y=log",
        "runs/{first}/",
        "runs/{last}/",
        "alerts/{alert}/",
    ],
)
def test_each_charts_embed_and_csv_hold_that_chart_and_no_other(project, api, show, read_csv, address):
    old = [mixed(night, 1, allocator=name) for night in range(4) for name in "ab"]
    runs = api.post(*old, *(mixed(4, 0.5, allocator=name, kernel="6.2") for name in "ab"))
    page = show(address.format(first=runs[0]["id"], last=runs[-1]["id"], alert=project.alerts.first().id))
    frames = re.findall(r"iframe src=&quot;http://testserver/p/mysql/(.*?)&quot;", page.html)
    files = re.findall(r'href="([^"]+)" download', page.html)
    assert page.plots
    for plot, frame, file in zip(page.plots, frames, files, strict=True):
        assert show(unescape(unescape(frame))).plots == [plot]
        rows = read_csv(unescape(file))
        assert {row["workload"] for row in rows} == {plot["title"].split()[0]}
        if "relative" not in address:
            drawn = {point["y"] for line in plot["lines"] for point in line["points"] if point["run"]}
            assert {float(row["metric.qps"]) for row in rows} == drawn


def test_markdown_tells_a_reader_who_never_sees_the_page(project, client):
    study(project, "mariadb-allocators")
    text = client.get(f"/p/mysql/compare/markdown/?{KERNELS}&workload=oltp_read_write").text
    assert text.startswith("**oltp_read_write**: qps (queries/s) · higher is better. **Regression.**")
    assert "| 164,281 (−27.7%) | glibc · 4.4.0-104 · none |" in text
    assert "- glibc · 4.4.0-109 · pti=on against glibc · 4.4.0-104 · none: regression, −" in text
    assert "run kernel 4.4.0-109, mitigations pti=off" in text
    assert f"(<http://testserver/p/mysql/compare/?{KERNELS}" in text


@pytest.mark.parametrize("address", ["explore/csv/?", f"compare/csv/?{KERNELS}&"])
def test_a_relative_views_csv_has_its_changes_and_still_uploads_again(project, client, read_csv, address):
    study(project, "mariadb-allocators")
    address = f"/p/mysql/{address}view=relative"
    [row] = [row for row in read_csv(address) if row["metric.qps"] == "164281.0"]
    assert float(row["shown.change_pct"]) == pytest.approx(-27.654, abs=1e-3)
    assert (row["shown.baseline"], row["shown.baseline_value"]) == ("glibc · 4.4.0-104 · none", "227077.0")
    copy = ensure_project("copy")
    runs = ingest(copy, [Source(client.get(address).content)], {}).runs
    assert [run.configuration.tags for run in runs] == [c.tags for c in project.configurations.order_by("id")]
    assert [metric.name for metric in copy.metrics.all()] == ["qps"]


def test_a_per_client_views_csv_has_its_quotients(project, read_csv):
    store(project, nightly(0, workloads=1, noise=0))
    last = read_csv("/p/mysql/explore/csv/?view=per_client")[-1]
    assert (last["metric.qps"], last["shown.per_client"]) == ("14400.0", "56.25")


def test_a_chart_is_found_by_its_address_within_its_own_project_only(project):
    [run] = store(project, nightly(0))
    for path in ("explore/?workload=workload-1", f"runs/{run.id}/charts/embed/?chart.workload=workload-1"):
        [figure] = sheet_at(project, f"https://bench.example.org/p/mysql/{path}").figures
        assert figure.plot.title == "workload-1"
    for address in ("/p/other/explore/", "/p/mysql/runs/", "/p/mysql/runs/999/charts/", "http://[", ""):
        with pytest.raises(InputError, match="is not the address of a chart"):
            sheet_at(project, address)


def test_a_pages_warnings_leave_it_with_its_charts(project, api, client, show):
    run = api.post(nightly(0, workloads=1), nightly(1, workloads=1))[-1]["id"]
    project.runs.filter(id=run).update(warnings=[{"code": "failed_run", "message": "One repeat crashed."}])
    for page, path, query, warning in (
        (f"runs/{run}/", f"runs/{run}/charts/", "", "One repeat crashed."),
        (
            "compare/",
            "compare/",
            f"?baseline.run={run}&candidate.run={run}",
            "Both sides select the same runs",
        ),
    ):
        shown = show(page + query)
        assert any(warning in remark for remark in shown.plots[0]["remarks"])
        assert warning in shown.context["markdown"]
        assert warning in client.get(f"/p/mysql/{path}markdown/{query}").text
