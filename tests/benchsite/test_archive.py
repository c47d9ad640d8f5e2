import gzip
import json

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from apps.judging.edits import delete_project
from apps.projects.models import Identity, Member, Project
from apps.results.models import Track
from benchsite.archive.tables import TABLES
from tests.samples import nightly

TABLE = "workload,threads,qps\ncafé,1,0.1\ncafé,8,7333±30\n"


@pytest.fixture
def archive(api, tmp_path):
    """Of a project with a little of everything."""
    api.call("POST", "channels/", {"kind": "webhook", "url": "https://hooks.example.com/benchsite"})
    runs = api.post(*(nightly(night) for night in range(6)), nightly(6, 0.8, kernel="6.2"))
    api.upload(TABLE, hardware="other", headers={"Idempotency-Key": "once"})
    api.call("POST", f"runs/{runs[1]['id']}/notes/", {"text": "new\ndisks"})
    api.call("PUT", f"runs/{runs[1]['id']}/attachments/perf.data", bytes(range(256)))
    api.call("POST", "baselines/", {"run": runs[4]["id"]})
    api.settle()
    (alert,) = api.get("alerts/")["results"]
    api.call("PATCH", f"alerts/{alert['id']}/", {"state": "acknowledged", "note": "looking"})
    assert api.call("POST", "bisections/", {"alert": alert["id"], "good": "a", "commits": ["b", "c"]}).json()[
        "id"
    ]
    api.call("PATCH", "", {"tracked_branches": ["10.*"]})
    api.upload(TABLE, study="pool", round="1", settings="[mysqld]\npool=1G", branch="10.11")
    api.settle()
    call_command("export", "mysql", tmp_path / "mysql.gz")
    return tmp_path / "mysql.gz"


def everything(api):
    runs = api.get("runs/")["results"]
    routes = ["", "alerts/", "baselines/", "channels/", "metrics/", "sweeps/", "effects/", "bisections/"]
    routes += ["studies/", "measurements/"]
    routes += [
        f"runs/{run['id']}/{part}"
        for run in runs
        for part in ("", "notes/", "raw/", "attachments/", "attachments/perf.data")
    ]
    return [api.call("GET", route).content for route in routes]


def rewritten(archive, change):
    records = [json.loads(line) for line in gzip.decompress(archive.read_bytes()).splitlines()]
    lines = [json.dumps(record, separators=(",", ":")) for record in change(records)]
    archive.write_bytes(gzip.compress("\n".join(lines).encode()))
    return archive


def test_a_round_trip_changes_nothing(api, archive):
    before = everything(api)
    delete_project(api.project)
    call_command("import", archive)
    assert everything(api) == before
    assert Track.objects.filter(needs_replay=True).update(needs_replay=False)
    again = archive.with_name("again.gz")
    call_command("export", "mysql", again)
    assert gzip.decompress(again.read_bytes()) == gzip.decompress(archive.read_bytes())


def test_a_copy_beside_its_original_has_its_own_ids_and_goes_on_from_there(api, api_for, archive):
    before = everything(api)
    call_command("import", archive, "--as", "copy")
    copy = api_for(Project.objects.get(slug="copy"))
    ours, theirs = ([run["id"] for run in one.get("runs/")["results"]] for one in (copy, api))
    assert not set(ours) & set(theirs)
    assert [copy.get(f"runs/{run}/")["results"] for run in ours] == [
        api.get(f"runs/{run}/")["results"] for run in theirs
    ]
    assert copy.call("POST", "runs/", nightly(3)).status_code == 200
    assert copy.upload(TABLE, hardware="other", headers={"Idempotency-Key": "once"}).status_code == 200
    copy.post(nightly(7, 0.8, kernel="6.2"))
    assert [(alert["state"], alert["confirmed"]) for alert in copy.get("alerts/")["results"]] == [
        ("acknowledged", True)
    ]
    assert everything(api) == before


def test_the_charts_of_a_copied_study_show_the_copies_of_their_runs(api, archive):
    def text(project, site=""):
        old, new = project.runs.order_by("id").values_list("id", flat=True)[5:7]
        return "\n\n".join(
            [
                f"![At runs/5/]({site}compare/?baseline.run={old}&candidate.run={new})",
                f"{site}runs/{new}/timelines/?baseline={old}",
                f"<{site}history/?from={old}&to={new}>",
                f"{site}alerts/{project.alerts.get().id}/charts/",
                f"{site}bisections/{project.bisections.get().id}/",
                f"{site}matrix/?by=pool&baseline=8",
                "    runs/5/charts/",
            ]
        )

    api.call("PATCH", "studies/pool/", {"text": text(api.project, "https://old.example.com/p/mysql/")})
    call_command("export", "mysql", archive.with_name("study.gz"))
    call_command("import", archive.with_name("study.gz"), "--as", "copy")
    copy = Project.objects.get(slug="copy")
    assert copy.studies.get().text == text(copy)


def test_a_copy_has_no_token_and_tells_nobody(api, api_for, archive):
    api.project.tokens.all().delete()
    call_command("import", archive, "--as", "copy")
    copy = Project.objects.get(slug="copy")
    assert not copy.tokens.exists()
    api_for(copy).post(nightly(7, 0.8, kernel="6.2"))
    channel = copy.channels.get()
    assert not channel.enabled
    assert set(channel.deliveries.values_list("subject", "state")) == {
        (f"alert {copy.alerts.get().id}", "failed")
    }
    assert api.project.channels.get().enabled


def test_a_restore_lists_the_tokens_and_channels_that_it_revives(api, archive, capsys):
    delete_project(api.project)
    call_command("import", archive, "--as", "mysql")
    said = capsys.readouterr().out
    assert f"{api.token[:9]}…  admin" in said
    assert "hooks.example.com" in said
    assert api.token not in said


def test_members_come_along_but_a_namesake_gets_nothing(project, tmp_path):
    for name in ("stays", "moves", "replaced"):
        Member.objects.create(
            project=project, user=User.objects.create_user(name, password=name), role="editor"
        )
    call_command("export", "mysql", tmp_path / "mysql.gz")
    User.objects.exclude(username="stays").delete()
    User.objects.create_user("replaced")
    call_command("import", tmp_path / "mysql.gz", "--as", "copy")
    members = Member.objects.filter(project__slug="copy").order_by("id")
    assert [(member.user.username, member.role) for member in members] == [
        ("stays", "editor"),
        ("moves", "editor"),
    ]
    assert members[1].user.check_password("moves")


def test_only_its_owner_can_read_an_archive(archive):
    assert archive.stat().st_mode & 0o077 == 0


def test_an_import_never_overwrites_a_project(archive):
    with pytest.raises(CommandError, match=r"mysql exists.*--as"):
        call_command("import", archive)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-300]), "cut off"),
        (lambda path: path.write_bytes(b"workload,qps\n"), "not an archive"),
        (lambda path: path.write_bytes(b""), "not an archive"),
        (lambda path: rewritten(path, lambda records: records[:-1]), "cut off"),
        (lambda path: rewritten(path, lambda records: records[:-2] + records[-1:]), "cut off"),
        (
            lambda path: rewritten(path, lambda records: [records[0] | {"version": 99}, *records[1:]]),
            "upgrade",
        ),
    ],
)
def test_a_bad_archive_is_named_and_nothing_is_stored(archive, damage, message):
    damage(archive)
    with pytest.raises(CommandError, match=message):
        call_command("import", archive, "--as", "copy")
    assert not Project.objects.filter(slug="copy").exists()


def test_a_column_that_an_older_archive_lacks_gets_its_default(archive):
    def without_minimum_effect(records):
        for record in records:
            if record.get("table") == "metric":
                at = record["columns"].index("min_effect_pct")
                for cells in (record["columns"], *record["rows"]):
                    del cells[at]
        return records

    call_command("import", rewritten(archive, without_minimum_effect), "--as", "copy")
    assert Project.objects.get(slug="copy").metrics.get().min_effect_pct == 2


def test_every_model_is_archived_or_is_not_a_project_s_data():
    ours = {model for model in apps.get_models() if model.__module__.startswith("apps.")}
    left_out = {model.__name__ for model in ours - {Member, Identity, *(table.model for table in TABLES)}}
    assert left_out - {"History", "Lineage", "StoredLoss", "RunValues"} == {
        "SignInLink",
        "RateWindow",
        "Invitation",
        "ResetLink",
        "SentForm",
    }
