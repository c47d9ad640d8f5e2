import math

import pytest

from benchsite.demo.studies import study_file


def table(*rows, header="tag.version,workload,qps"):
    return "\n".join([header, *rows])


def matrix(api, content, **query):
    assert api.upload(content, study="s").status_code == 201
    return api.get("matrix/", {"study": "s", **query})


def values(found):
    return [column["value"] for column in found["columns"]]


def ratios(cells):
    return [cell["ratio"] and round(cell["ratio"], 3) for cell in cells]


def codes(found):
    return [warning["code"] for warning in found["warnings"]]


RELEASES = table("5.10,a,50", "5.9,a,100", "5.10-rc1,a,99", "5.9,b,10", "5.10-rc1,b,10", "5.10,b,20")


def test_columns_are_in_version_order_and_relative_to_the_first(api):
    found = matrix(api, RELEASES)
    assert (found["by"], found["metric"], found["baseline"]) == ("version", "qps", "5.9")
    assert values(found) == ["5.9", "5.10-rc1", "5.10"]
    assert [ratios(row["cells"]) for row in found["rows"]] == [[1, 0.99, 0.5], [1, 1, 2]]
    assert [row["cells"][-1]["verdict"] for row in found["rows"]] == ["regression", "improvement"]
    assert ratios(found["columns"]) == [1, 0.995, 1]


def test_any_column_can_be_the_baseline(api):
    found = matrix(api, RELEASES, baseline="5.10")
    assert ratios(found["rows"][0]["cells"]) == [2, 1.98, 1]
    refused = api.call("GET", "matrix/", query={"study": "s", "baseline": "6"})
    assert refused.status_code == 400
    assert '"5.9", "5.10-rc1" and "5.10"' in refused.json()["detail"]


def test_each_loss_is_placed_at_its_step_even_across_a_gap(api):
    found = matrix(api, table("1,a,100", "2,a,80", "4,a,40", "5,a,40", "1,b,1", "3,b,1"))
    row = found["rows"][0]
    assert row["losses"] == [{"old": "2", "new": "4", "ratio": 0.5}, {"old": "1", "new": "2", "ratio": 0.8}]
    assert set(row["cells"][2].values()) == {None}
    assert [(column["cells"], column["losses"]) for column in found["columns"]] == [(2, 0), (1, 1), (1, 0), (1, 1), (1, 0)]  # fmt: skip
    assert "the one to 4: −50.0%" in found["sentence"]


def test_a_rise_is_the_loss_where_lower_is_better(api):
    (row,) = matrix(api, table("1,a,10", "2,a,20", "3,a,5", header="tag.version,workload,latency_ms"))["rows"]
    assert [cell["verdict"] for cell in row["cells"]] == ["no_change", "regression", "improvement"]
    assert [loss["new"] for loss in row["losses"]] == ["2"]


def test_zero_gives_no_ratio_as_a_baseline_and_sinks_the_mean_as_a_value(api):
    found = matrix(api, table("1,a,0", "2,a,5", "1,b,5", "2,b,0"))
    assert [ratios(row["cells"]) for row in found["rows"]] == [[None, None], [1, 0]]
    assert ratios(found["columns"]) == [1, 0]
    assert codes(found) == ["no_ratio"]


def test_a_second_machine_gets_rows_of_its_own(api):
    rows = ("a,1,w,100", "a,2,w,50", "b,1,w,1000", "b,2,w,2000")
    found = matrix(api, table(*rows, header="hardware,tag.version,workload,qps"), by="version")
    assert [(row["tags"], ratios(row["cells"])) for row in found["rows"]] == [
        ({"hardware": "a"}, [1, 0.5]),
        ({"hardware": "b"}, [1, 2]),
    ]


def test_machines_that_ran_different_releases_are_not_set_against_each_other(api):
    rows = ("a,1,w,100", "a,2,w,100", "b,3,w,10", "b,4,w,10")
    found = matrix(api, table(*rows, header="hardware,tag.version,workload,qps"))
    assert [row["losses"] for row in found["rows"]] == [[], []]
    assert ratios(found["columns"]) == [1, 1, None, None]


def test_a_tag_that_changes_with_the_columns_is_named(api):
    found = matrix(
        api, table("1,gcc9,w,100", "2,gcc9,w,100", "3,gcc12,w,50", header="tag.version,compiler,workload,qps")
    )
    assert ratios(found["rows"][0]["cells"]) == [1, 1, 0.5]
    assert [column["also_changed"] for column in found["columns"]] == [
        {},
        {},
        {"compiler": ["gcc9", "gcc12"]},
    ]
    assert codes(found) == ["confounded"]


@pytest.mark.parametrize(
    ("query", "groups"),
    [
        ({}, {"read": 0.5, "update": 2, "other": 1}),
        (
            {"groups": "writes: *update*, *insert; scans: *[range]"},
            {"writes": 4 ** (1 / 3), "scans": 0.25, "other": 1},
        ),
        ({"grouping": "none"}, {"": 1}),
    ],
)
def test_groups_have_their_own_geometric_means(api, query, groups):
    after = {"read_only": 100, "read_[range]": 25, "update_a": 400, "update_b": 100, "insert": 100}
    rows = [f"{version},oltp_{name},{qps}" for name in after for version, qps in ((1, 100), (2, after[name]))]
    found = matrix(api, table(*rows), **query)
    assert {group["name"]: group["cells"][1]["ratio"] for group in found["groups"]} == pytest.approx(groups)
    assert list(dict.fromkeys(row["group"] for row in found["rows"])) == list(groups)


@pytest.mark.parametrize(
    ("query", "code"),
    [({"by": "colour"}, "no_match"), ({"metric": "tps"}, "no_match"), ({"tag.version": "5.9"}, "no_columns")],
)
def test_an_empty_matrix_says_why(api, query, code):
    found = matrix(api, RELEASES, **query)
    assert (found["rows"], codes(found)) == ([], [code])


def test_a_tag_with_too_many_values_shows_its_last_and_the_baseline(api, monkeypatch):
    monkeypatch.setattr("apps.analysis.matrix.building.MAX_COLUMNS", 3)
    found = matrix(api, table(*(f"{build},w,100" for build in range(9))), baseline="1")
    assert (values(found), codes(found)) == (["1", "7", "8"], ["too_many_columns"])


def test_the_published_releases_lose_what_their_author_found(api):
    found = matrix(api, study_file("mysql-releases").data)
    last = [row["cells"][-1]["ratio"] for row in found["rows"]]
    assert (len(last), sum(ratio <= 0.75 for ratio in last)) == (42, 35)
    assert found["columns"][-1]["ratio"] == pytest.approx(math.prod(last) ** (1 / 42))
    assert api.get("matrix/")["rows"] == []
