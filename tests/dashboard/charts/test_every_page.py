import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.samples import nightly, store

PAGES = [f"{page}/{part}" for page in ("explore", "compare", "history") for part in ("", "csv/", "embed/")]
VIEWS = [f"explore/?view={view}" for view in ("absolute", "relative", "per_client", "latency", "scalability")]
ODD_QUERIES = [
    "",
    "nonsense=1",
    "tag.=%00",
    "tag=x",
    "tag.kernel=&tag.kernel=x",
    "workload=%ff&metric=%ED%A0%80",
    "view=x&y=x",
    "limit=0",
    "page=99999",
    "last=1e99",
    "concurrency=-1",
    "cursor=999&from=1&to=x",
    "baseline=%3D&colour=x&dash=kernel",
    "baseline.run=x&candidate.run=-1",
    "baseline.run=999999&candidate.commit=x",
    "baseline.kernel=6.1&candidate.kernel=6.1",
    "baseline.run=&candidate.=",
    "pick=pick%3Dx&pick=%0D%0A%00",
    "pick=" + "a%26" * 2000,
]


@pytest.mark.parametrize("page", PAGES)
def test_an_odd_query_gets_a_page(project, client, page):
    assert client.get(f"/p/mysql/{page}").status_code == 200
    store(project, nightly(0, workloads=1), nightly(1, workloads=1, kernel="6.2"))
    for query in ODD_QUERIES:
        assert client.get(f"/p/mysql/{page}?{query}", follow=True).status_code in (200, 400, 404), query


def test_extreme_values_make_pages_whose_data_is_valid_json(project, api, show):
    def run(number, values):
        results = [
            {"workload": "w", "concurrency": n, "metrics": {"qps": v, "time_s": v}}
            for n, v in enumerate(values)
        ]
        return nightly(number, kernel=str(number)) | {"results": results}

    api.post(run(0, [0, 1e-99, -5, 1e99, 1, 0]), run(1, [0, 1e99, 5, 1e-99, 0, 1]))
    for address in (
        *VIEWS,
        "compare/?baseline.kernel=0",
        "compare/?baseline.kernel=0&view=relative",
        "history/?y=log",
    ):
        points = [point for plot in show(address).plots for line in plot["lines"] for point in line["points"]]
        assert points, address
        assert all(isinstance(point["y"], int | float) for point in points), address


def test_the_number_of_queries_does_not_grow_with_the_data(api, show, client):
    addresses = [
        *VIEWS,
        "explore/csv/",
        "compare/?baseline.kernel=6.1&candidate.kernel=6.2",
        "history/?y=log",
        "history/csv/",
    ]

    def grow(machines, nights, workloads):
        api.post(
            *(
                nightly(night + nights * new, 1 - 0.3 * new, workloads, hardware=machine, kernel=kernel)
                for machine in machines
                for new, kernel in enumerate(("6.1", "6.2"))
                for night in range(nights)
            )
        )

    def count(address):
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/p/mysql/{address}").status_code == 200
        return len(queries)

    grow("a", 5, 1)
    few = {address: count(address) for address in addresses}
    grow("bcd", 8, 5)
    assert {address: count(address) for address in addresses} == few
