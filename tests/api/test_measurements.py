import csv
import io

import pytest

from apps.projects.creation import ensure_project
from tests.samples import day, nightly, store


def csv_rows(response):
    assert response.streaming
    return list(csv.DictReader(io.StringIO(response.getvalue().decode().removeprefix("\ufeff"))))


def exported(api, **query):
    return csv_rows(api.call("GET", "measurements/", query={"format": "csv", **query}))


def test_a_measurement_is_one_flat_row(api, project):
    result = {
        "workload": "w",
        "concurrency": 8,
        "metrics": {"qps": {"value": 0.1 + 0.2, "stddev": 0.5, "n": 3}},
    }
    run = {"tags": {"kernel": "6.1", "Value": "x", "tag.a": "y"}, "commit": "abc", "results": [result]}
    (stored,) = store(project, run, started_at="2024-01-02T03:04:05Z", study="s", round="2")
    (row,) = api.get("measurements/")["results"]
    assert list(row.items()) == [
        *{"run": stored.id, "started_at": "2024-01-02T03:04:05Z", "commit": "abc", "branch": None}.items(),
        *{"kernel": "6.1", "tag.Value": "x", "tag.tag.a": "y", "workload": "w", "concurrency": 8}.items(),
        *{"metric": "qps", "value": 0.1 + 0.2, "stddev": 0.5, "n": 3}.items(),
        *{"study": "s", "round": 2, "bisection": None, "excluded": False}.items(),
    ]
    assert exported(api) == [{name: "" if cell is None else str(cell) for name, cell in row.items()}]


def test_pages_and_the_stream_hold_every_row_once(api, project, monkeypatch):
    monkeypatch.setattr("apps.results.measurements._RUNS_A_READ", 3)
    monkeypatch.setattr("apps.results.measurements._MEASUREMENTS_A_READ", 8)
    store(project, *(nightly(night // 2, workloads=1, allocator=f"a{night}") for night in range(7)))
    rows, address = [], api.address("measurements/", {"limit": 4})
    while address:
        page = api.client.get(address).json()
        rows, address = rows + page["results"], page["next"]
    places = [(str(row["run"]), str(row["concurrency"])) for row in rows]
    assert len(set(places)) == len(places) == 35
    assert places == [(row["run"], row["concurrency"]) for row in exported(api, limit=1)]
    assert [row["started_at"] for row in rows] == sorted((row["started_at"] for row in rows), reverse=True)


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ({"workload": "workload-1"}, 20),
        ({"metric": "QPS", "tag.kernel": "6.2"}, 10),
        ({"metric": "tps"}, 0),
        ({"study": "s"}, 10),
        ({"excluded": "true"}, 0),
        ({"since": day(1), "until": day(2)}, 20),
        ({"until": day(0)[:10]}, 10),
    ],
)
def test_filters_narrow_the_rows(api, project, query, count):
    store(project, *(nightly(night, workloads=2) for night in range(3)))
    store(project, nightly(3, workloads=2, kernel="6.2"), study="s")
    assert len(exported(api, **query)) == count


def test_a_bad_time_is_named(api):
    response = api.call("GET", "measurements/", query={"since": "last week", "format": "csv"})
    assert response.status_code == 400
    assert response.json()["detail"].startswith('since: "last week" is not a date')


def test_a_run_that_arrives_during_a_stream_is_left_out(api, project, monkeypatch):
    monkeypatch.setattr("apps.results.measurements._RUNS_A_READ", 1)
    monkeypatch.setattr("apps.results.csv_export._PIECE_CHARS", 1)
    store(project, nightly(1, workloads=1), nightly(2, workloads=1))
    pieces = api.call("GET", "measurements/", query={"format": "csv"}).streaming_content
    text = next(pieces) + next(pieces)
    store(project, nightly(0, workloads=2, allocator="new"))
    assert (text + b"".join(pieces)).count(b"\n") == 11


DOWNLOADS = [
    "measurements/",
    "matrix/csv/",
    "explore/csv/",
    "compare/csv/?candidate.kernel=%2B2",
    "history/csv/",
]


@pytest.fixture
def hostile(project):
    result = {"workload": "=cmd()", "metrics": {"qps": -5}}
    runs = [
        {"tags": {"kernel": value, "@tag": "-x"}, "commit": "=1", "results": [result]}
        for value in ("=1", "+2")
    ]
    store(project, *runs)


@pytest.mark.parametrize("page", DOWNLOADS)
def test_a_pages_download_takes_a_token_and_holds_no_formula(api, hostile, page):
    response = api.client.get(f"/p/mysql/{page}")
    assert response.status_code == 200
    cells = [cell for row in csv.reader(io.StringIO(response.getvalue().decode())) for cell in row]
    assert "'=cmd()" in cells
    assert [cell for cell in cells if cell.startswith(tuple("=+-@")) and cell != "-5.0"] == []


def test_a_download_refuses_other_tokens_and_a_page_takes_none(api, api_for, client):
    address = "/p/mysql/explore/csv/"
    assert api_for(ensure_project("other")).client.get(address).status_code == 404
    assert client.get(address, headers={"Authorization": "Bearer bs_wrong"}).status_code == 401
    assert client.get(address).status_code == api.client.get("/p/mysql/explore/").status_code == 302
