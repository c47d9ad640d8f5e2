import pytest
from django.contrib.auth.models import User

from apps.results.studies import revision_of
from tests.samples import nightly, store


@pytest.fixture
def study(project):
    return store(project, nightly(0, workloads=1), nightly(1, 0.5, workloads=1, kernel="6.2"), study="a b")[
        0
    ].study


def text_of(study):
    study.refresh_from_db()
    return study.text


def test_a_save_does_not_overwrite_what_was_added_meanwhile(admin, study):
    edit, revision = f"{study.get_absolute_url()}edit/", revision_of(study)
    admin.post("/p/mysql/add-chart/", {"chart": "/p/mysql/explore/?study=a+b"})
    refused = admin.post(edit, {"text": "My words", "revision": revision})
    assert refused.status_code == 409
    assert "My words" in refused.text
    assert text_of(study) == "![](explore/?study=a+b)\n"
    admin.post(edit, {"text": "My\r\nwords", "revision": refused.context["revision"]})
    assert text_of(study) == "My\nwords"


def test_a_preview_saves_nothing(admin, study):
    page = admin.post(f"{study.get_absolute_url()}edit/", {"text": "**Bold**", "preview": ""})
    assert "<strong>Bold</strong>" in page.text
    assert text_of(study) == ""


@pytest.mark.parametrize(
    "chart", ["/p/other/explore/", "https://example.com/", "explore/?a=\0", "explore/)\n# x"]
)
def test_only_a_chart_of_the_project_is_added(admin, study, chart):
    assert admin.post("/p/mysql/add-chart/", {"chart": chart, "study": study.name}).status_code == 400
    assert text_of(study) == ""


def test_a_viewer_reads_but_changes_nothing(client, project, study):
    viewer = User.objects.create_user("viewer")
    project.members.create(user=viewer, role="viewer")
    client.force_login(viewer)
    home = study.get_absolute_url()
    assert "add-chart" not in client.get(home).text + client.get("/p/mysql/explore/?study=a+b").text
    for address in (f"{home}edit/", "/p/mysql/add-chart/", "/p/mysql/studies/"):
        assert client.post(address, {"name": "b", "text": "x", "chart": "explore/"}).status_code == 403


def test_links_from_a_studys_runs_stay_in_the_study(admin, study):
    old, new = study.runs.order_by("id")
    assert f"candidate.run={new.id}&amp;study=a+b" in admin.get(new.get_absolute_url()).text
    assert admin.get("/p/mysql/compare/ticked/", {"run": [old.id, new.id]}).url.endswith("&study=a+b")


def test_a_project_with_only_a_study_points_to_it(admin, study):
    assert study.get_absolute_url() in admin.get("/p/mysql/").text
    assert "No results outside studies" in admin.get("/p/mysql/matrix/").text


def test_a_new_tag_drops_the_old_baseline_from_the_matrixs_address(admin, study):
    assert admin.get("/p/mysql/matrix/?study=a+b&baseline=glibc").url == "/p/mysql/matrix/?study=a+b"
    refused = admin.get("/p/mysql/matrix/?study=a+b&groups=reads")
    assert "is no group" in refused.text
    assert 'value="reads"' in refused.text
