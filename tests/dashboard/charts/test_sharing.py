import csv
import io
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User

from apps.formats.source import Source
from apps.projects.creation import ensure_project
from apps.results.ingest import ingest
from tests.samples import day, nightly, store, study

TEXTS = [
    "=1+1",
    "+1",
    "-5",
    "@SUM(A1)",
    "'quoted",
    "'=1",
    "1.10",
    "007",
    "1e5",
    "n/a",
    "none",
    'a,"b";c',
    "<b>é",
    "# x",
    "x" * 200,
]
METRICS = ["qps", "=cmd()", "Odd Name (ms)", "5", "workload", "tag.x", "n.qps", "a,b"]


def contents(api):
    """Every sweep of a project, without the ids that differ between projects."""
    found = api.get("sweeps/", {"limit": 1000})
    return {
        (frozenset(sweep["tags"].items()), sweep["workload"], sweep["metric"], point["concurrency"]): (
            point["value"],
            point["stddev"],
            point["n"],
        )
        for sweep in (found["results"] if isinstance(found, dict) else found)
        for point in sweep["points"]
    }


def odd_run(number, text, metric):
    values = {
        None: -1.5e-7,
        0: 0.1 + 0.2,
        8: {"value": 1e22, "stddev": 0.25, "n": 3},
        16: {"value": 7, "stddev": 1},
    }
    return {
        "started_at": day(number),
        "commit": text,
        "tags": {"kernel": text, text[:20]: "1"},
        "results": [
            {"workload": text, "concurrency": level, "metrics": {metric: value}}
            for level, value in values.items()
        ],
    }


@pytest.mark.parametrize("metric", METRICS)
def test_an_exported_csv_uploads_again_to_the_same_values(project, api, api_for, client, metric):
    store(project, *(odd_run(number, text, metric) for number, text in enumerate(TEXTS)))
    copy = ensure_project("copy")
    ingest(copy, [Source(client.get(f"/p/mysql/explore/csv/?metric={quote(metric)}").content)], {})
    assert len(contents(api)) == 4 * len(TEXTS)
    assert contents(api_for(copy)) == contents(api)


@pytest.mark.parametrize("address", ["history/csv/?concurrency=8", "compare/csv/?baseline.kernel=6.1"])
def test_a_historys_or_comparisons_csv_keeps_each_value_with_its_run(project, client, address):
    store(project, nightly(0, workloads=1), nightly(1, workloads=1, kernel="6.2") | {"commit": "007"})
    copy = ensure_project("copy")
    ingest(copy, [Source(client.get(f"/p/mysql/{address}").content)], {})

    def at_eight(of):
        runs = of.runs.filter(measurements__series__concurrency=8).order_by("started_at")
        return list(runs.values_list("configuration__tags", "started_at", "commit", "measurements__value"))

    assert len(at_eight(copy)) == 2
    assert at_eight(copy) == at_eight(project)


def test_no_exported_text_is_a_formula(project, client):
    store(project, *(odd_run(number, text, "=cmd()") for number, text in enumerate(TEXTS)))
    response = client.get("/p/mysql/explore/csv/")
    cells = {cell for row in csv.reader(io.StringIO(response.content.decode("utf-8-sig"))) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1.5e-07"}
    assert response["Content-Disposition"] == 'attachment; filename="mysql-explore.csv"'


@pytest.mark.parametrize("page", ["explore/", "compare/", "history/"])
def test_only_the_embedded_chart_may_be_framed(project, client, page):
    study(project, "mariadb-allocators")
    query = "?baseline.kernel=4.4.0-104" if page == "compare/" else ""
    whole, embedded = (client.get(f"/p/mysql/{page}{part}{query}") for part in ("", "embed/"))
    assert "frame-ancestors 'none'" in whole["Content-Security-Policy"]
    assert "frame-ancestors *" in embedded["Content-Security-Policy"]
    assert "script-src 'self'" in embedded["Content-Security-Policy"]
    assert "X-Frame-Options" not in embedded
    assert embedded.text.count("<figure") == 1
    assert "<form" not in embedded.text


def test_a_private_project_shares_nothing_and_is_framed_for_nobody(project, client, show):
    study(project, "mariadb-allocators")
    project.public = False
    project.save()
    for address in ("explore/", "explore/csv/", "explore/embed/", "compare/csv/", "history/csv/"):
        assert client.get(f"/p/mysql/{address}").status_code == 302
    client.force_login(User.objects.create_superuser("root"))
    assert client.get("/p/mysql/explore/embed/").status_code == 404
    assert "iframe" not in show("explore/").html
