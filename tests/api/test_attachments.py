import gzip
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.formats.model import Limits
from apps.projects.models import Role, Scope
from apps.results import attachments
from apps.results.models import Attachment
from tests.people import browser_of, person
from tests.samples import nightly

TABLE = "hardware,workload,qps\na,reads,1\nb,reads,2\n"
BINARY = bytes(range(256)) + b" password=Zq7xKw9v "


@pytest.fixture
def route(api):
    return f"runs/{api.post(nightly(0))[0]['id']}/attachments/"


def names(api, route):
    return [one["name"] for one in api.get(route)["results"]]


def test_a_file_is_put_listed_read_replaced_and_deleted(api, route):
    put = api.call("PUT", f"{route}café 1%25.data", BINARY)
    assert (put.status_code, put.json()["size"]) == (201, len(BINARY))
    assert names(api, route) == ["café 1%.data"]
    assert api.client.get(put.json()["url"]).content == BINARY
    assert api.call("PUT", f"{route}café 1%25.data", b"other").status_code == 200
    assert api.client.get(put.json()["url"]).content == b"other"
    assert [api.client.delete(put.json()["url"]).status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("name", "media_type"),
    [("a.svg", "image/svg+xml"), ("a.html", "text/html"), ("a.js", "text/plain"), ("a.css", "text/plain")],
)
def test_a_file_is_served_in_a_sandbox_and_never_as_a_script(api, route, name, media_type):
    api.call("PUT", route + name, b"alert(1)")
    response = api.call("GET", route + name)
    assert response["Content-Type"].split(";")[0] == media_type
    assert response["Content-Security-Policy"].startswith("sandbox allow-scripts; default-src 'none'")


def test_secrets_in_text_are_masked(api, route):
    text = "<svg><title>mysql -uroot -pZq7xKw9v</title><a href='?password=Zq7xKw9v'>TOKEN=Zq7xKw9v</a>"
    text += '<b password="Zq7xKw9v">password=&quot;Zq7xKw9v&quot;</b><password>Zq7xKw9v</password></svg>'
    for pack, unpack in (
        (str.encode, bytes.decode),
        (lambda text: text.encode("utf-16"), lambda data: data.decode("utf-16")),
        (lambda text: gzip.compress(text.encode()), lambda data: gzip.decompress(data).decode()),
    ):
        api.call("PUT", f"{route}a", pack(text))
        stored = unpack(api.call("GET", f"{route}a").content)
        assert "Zq7x" not in stored
        assert ElementTree.fromstring(stored).findtext("title") == "mysql -uroot -p***"


def test_an_upload_attaches_to_each_run_and_a_retry_replaces_nothing(api):
    runs = api.upload(TABLE, attach=SimpleUploadedFile("iostat.log", b"1")).json()["runs"]
    again = api.upload(TABLE, attach=[SimpleUploadedFile("iostat.log", b"2"), SimpleUploadedFile("new", b"")])
    assert [warning["code"] for warning in again.json()["warnings"]] == ["attachment_kept"]
    for run in runs:
        assert names(api, f"runs/{run['id']}/attachments/") == ["new", "iostat.log"]
        assert api.call("GET", f"runs/{run['id']}/attachments/iostat.log").content == b"1"
    api.call("DELETE", f"runs/{runs[0]['id']}/")
    assert Attachment.objects.count() == 2


def test_attachments_count_toward_the_limits(api, route, settings, monkeypatch):
    settings.UPLOAD_LIMITS = Limits(body_bytes=10_000)
    assert api.upload(TABLE, attach=SimpleUploadedFile("a", b" " * 6000)).status_code == 413
    assert api.project.runs.count() == 1
    assert [api.call("PUT", route + name, b" " * 6000).status_code for name in "aab"] == [201, 200, 413]
    assert api.call("PUT", f"{route}b", gzip.compress(b" " * 20_000)).status_code == 413
    monkeypatch.setattr(attachments, "MAX_ATTACHMENTS", 1)
    assert api.call("PUT", f"{route}b", b"").status_code == 413
    assert names(api, route) == ["a"]


def test_slips_are_refused_with_their_cause(api, route):
    assert "attach=@PATH" in api.upload(TABLE, attach="flame.svg").json()["detail"]
    twice = [SimpleUploadedFile("a", data) for data in (b"1", b"2")]
    assert "two attachments" in api.upload(TABLE, attach=twice).json()["detail"]
    for name in ("..", "a%5Cb", "a%00", "a%0Ab", "x" * 201):
        assert [api.call(method, route + name).status_code for method in ("PUT", "GET")] == [400, 404]


def test_an_upload_token_adds_but_destroys_nothing(api, api_for, route):
    job = api_for(api.project, Scope.UPLOAD)
    assert [job.call("PUT", f"{route}a", data).status_code for data in (b"1", b"1", b"2")] == [201, 200, 409]
    assert job.call("DELETE", f"{route}a").status_code == 403
    assert api_for(api.project, Scope.READ).call("PUT", f"{route}b").status_code == 403


@pytest.mark.parametrize("public_files", [False, True])
def test_strangers_need_public_files(api, api_for, route, client, public_files):
    api.call("PUT", f"{route}flame.svg", b"<svg/>")
    api.call("PATCH", "", {"public": True, "public_files": public_files})
    for address in (route, f"{route}flame.svg"):
        assert api_for(api.project, None).call("GET", address).status_code == (200 if public_files else 401)
    page = client.get(api.project.runs.get().get_absolute_url())
    assert ("flame.svg" in page.text) == public_files


def test_an_editor_attaches_and_removes_on_the_runs_page(api, route):
    editor, page = (
        browser_of(person("ed", api.project, Role.EDITOR)),
        api.project.runs.get().get_absolute_url(),
    )
    shown = editor.post(f"{page}attach/", {"attach": SimpleUploadedFile("<b>.log", b"1")}, follow=True).text
    assert "&lt;b&gt;.log</a>" in shown
    editor.post(f"{page}remove-attachment/", {"attachment": Attachment.objects.get().id})
    assert names(api, route) == []
