"""Studies' texts and reports."""

import io
import re
import zipfile

import pytest

from apps.projects.creation import ensure_project
from apps.projects.models import Scope
from tests.samples import nightly, store

EXPLORE = "explore/?study=s&workload=workload-0"


@pytest.fixture
def study(project):
    runs = [
        nightly(0, factor, workloads=2, allocator=name)
        | {"facts": {"setting.pool": pool, "cpu_model": "Xeon"}}
        for name, factor, pool in (("glibc", 1, "8G"), ("jemalloc", 0.5, "32G"))
    ]
    return store(project, *runs, study="s")[0].study


def report(api, text, **query):
    assert api.call("PATCH", "studies/s/", {"text": text}).status_code == 200
    response = api.call("GET", "studies/s/report/", query=query)
    assert response.status_code == 200
    return response


def body(api, text):
    return report(api, text).text.partition("</head>")[2]


def test_a_study_is_listed_and_changed_one_field_at_a_time(api, study):
    api.call("PATCH", "studies/s/", {"title": "Allocators", "text": "Notes"})
    api.call("PATCH", "studies/s/", {"text": "More\n\nnotes"})
    (listed,) = api.get("studies/")["results"]
    assert listed == api.get("studies/s/")
    assert (listed["title"], listed["text"], listed["runs"]) == ("Allocators", "More\n\nnotes", 2)


@pytest.mark.parametrize("name", ["MDEV-1 é?#%", "a\\b", "v1.2"])
def test_any_name_has_an_address(api, admin_client, name):
    created = api.call("POST", "studies/", {"name": name})
    assert created.status_code == 201
    assert admin_client.get(created.json()["url"]).context["writeup"].study.name == name
    assert api.call("POST", "studies/", {"name": name}).status_code == 409


@pytest.mark.parametrize(
    "change", [{"text": "x" * 100_001}, {"text": "\0"}, {"title": "a\nb"}, {"name": "t"}]
)
def test_a_bad_change_is_refused(api, study, change):
    assert api.call("PATCH", "studies/s/", change).status_code == 400


def test_an_upload_token_reads_a_study_but_does_not_rewrite_it(api_for, project, study):
    uploader = api_for(project, Scope.UPLOAD)
    assert uploader.call("PATCH", "studies/s/", {"text": "x"}).status_code == 403
    assert uploader.get("studies/s/")["text"] == ""
    assert api_for(project, None).call("GET", "studies/s/report/").status_code == 401
    assert uploader.call("GET", "studies/%00/").status_code == 404


def test_the_report_holds_all_that_it_shows(api, study):
    page = report(api, f"It **halves**.\n{EXPLORE}\n\n![Ratios](matrix/?study=s)").text
    assert "<strong>halves</strong>" in page
    assert (page.count('class="picture"'), page.count('class="card matrix')) == (1, 1)
    for expected in (
        "jemalloc</text>",
        "Ratios",
        "setting.pool",
        "Xeon",
        "2 runs, read as json",
        "higher is better",
    ):
        assert expected in page
    assert "<script" not in page
    assert re.findall(r'(?:src=|href=|url\()"(?!data:|#)[^"]*', page) == []


def test_a_text_without_charts_is_followed_by_the_studys_own(api, study):
    assert body(api, "Nothing yet.").count('class="picture"') == 2


def test_users_text_stays_text_in_the_report(api, project):
    tag = "<img src=x> $\\frac$ 分配器"
    store(project, nightly(0, workloads=1, allocator=tag), nightly(0, workloads=1, allocator="_b"), study="s")
    page = body(api, "<script>alert(1)</script>\n\n[a](javascript:alert(1)) ![b](https://example.com/b.png)")
    assert not re.search('<script|<img|href="javascript', page)
    assert "$\\frac$ 分配器</text>" in page
    assert "_b</text>" in page
    assert '<a href="https://example.com/b.png">b</a>' in page


@pytest.mark.parametrize(
    ("address", "problem"),
    [
        ("explore/?study=s&tag.allocator=gone", "No results match it."),
        ("explore/?view=round", "view: "),
        ("matrix/?study=gone", "There is no study"),
        ("matrix/?study=s&baseline=gone", "baseline: "),
        ("runs/999/charts/", "is not the address of a chart"),
        ("explore/?" + "a=1&" * 1001, "too many parameters"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why_and_spares_the_rest(api, study, address, problem):
    page = body(api, f"{address}\n\nAfter it.")
    assert problem in page
    assert "<p>After it.</p>" in page


def test_another_projects_chart_is_never_drawn(api):
    store(ensure_project("private"), nightly(0, allocator="secret"), nightly(0))
    api.call("POST", "studies/", {"name": "s"})
    page = body(api, "![x](/p/private/explore/)\n\n![y](../private/explore/)\n\nexplore/")
    assert "secret" not in page
    assert "<svg" not in page


def test_charts_past_the_limit_are_named_and_not_drawn(api, study, monkeypatch):
    monkeypatch.setattr("apps.dashboard.studies.writeup.MAX_FIGURES", 1)
    page = body(api, f"explore/?study=s\n\n{EXPLORE}")
    assert (page.count('class="picture"'), page.count("A study shows at most")) == (1, 2)


def test_the_markdown_comes_with_its_pictures(api, study):
    response = report(
        api, f"It **halves**.\n\n![Both]({EXPLORE})\n\nmatrix/?study=s\n\nThe end.", format="markdown"
    )
    archive = zipfile.ZipFile(io.BytesIO(response.content))
    text = archive.read("s/s.md").decode()
    (picture,) = re.findall(r"!\[.*\]\((.*)\)", text)
    assert archive.read(f"s/{picture}").startswith(b"\x89PNG")
    order = [
        "# s",
        "It **halves**.",
        picture,
        "*Both*",
        "▼ 0.5",
        "The end.",
        "## Configurations",
        "32G",
        "## Method",
    ]
    assert sorted(order, key=text.index) == order
