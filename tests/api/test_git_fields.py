import pytest

from tests.samples import single

TABLE = "workload,qps\nreads,1000\n"
ANCESTRY = {
    "committed_at": "2024-03-02T10:00:00+02:00",
    "base_commit": "a" * 40,
    "base_committed_at": "2024-03-01T08:00:00Z",
    "base_branch": "refs/heads/10.11",
}
STORED = ANCESTRY | {"committed_at": "2024-03-02T08:00:00Z", "base_branch": "10.11"}


def test_commit_dates_and_bases_come_as_fields_or_as_keys_of_a_run(api):
    (by_field,) = api.upload(TABLE, branch="fix", **ANCESTRY).json()["runs"]
    (by_key,) = api.post(single(1, qps=5) | ANCESTRY | {"branch": "fix"})
    (preview,) = api.upload(TABLE, branch="fix", dry_run="true", **ANCESTRY).json()["runs"]
    for run in (api.get(f"runs/{by_field['id']}/"), api.get(f"runs/{by_key['id']}/"), preview):
        assert {name: run[name] for name in STORED} == STORED


def test_a_field_wins_over_the_key_of_a_run(api):
    (run,) = api.post(single(1, qps=5) | ANCESTRY | {"branch": "fix"}, query={"base_commit": "b" * 40})
    assert (run["base_commit"], run["base_branch"]) == ("b" * 40, "10.11")


@pytest.mark.parametrize("name", ["committed_at", "base_committed_at"])
def test_a_bad_commit_date_is_named(api, name):
    for response in (
        api.upload(TABLE, **{name: "%cI"}),
        api.call("POST", "runs/", single(1, qps=5) | {name: "%cI"}),
    ):
        assert response.status_code == 400
        assert f'{name}: "%cI" is not a date' in response.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"committed_at": "2199-01-01"}, "commit_date_ahead"),
        ({"base_commit": "abc"}, "base_without_branch"),
        ({"committed_at": "2024-01-01", "base_committed_at": "2024-02-01"}, "commits_out_of_order"),
    ],
)
def test_doubtful_commits_are_stored_with_a_warning(api, fields, code):
    response = api.upload(TABLE, **fields)
    assert response.status_code == 201
    assert code in [warning["code"] for warning in response.json()["warnings"]]
    assert not (response.json()["runs"][0]["committed_at"] or "").startswith("2199")


def test_tracked_branches_are_stored_as_runs_spell_them(api, project):
    changed = api.call("PATCH", "", {"tracked_branches": [" 10.* ", "refs/heads/stable", "10.*"]})
    assert changed.json()["tracked_branches"] == ["10.*", "stable"]
    project.refresh_from_db()
    assert [project.tracks_branch(name) for name in ("10.11", "stable", "11.4")] == [True, True, False]
