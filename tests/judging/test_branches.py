import pytest

from tests.samples import day, nightly, single


def commit(name):
    return f"{name:0>40}"


@pytest.fixture
def main(api):
    """Main gets 15% faster at its tenth commit."""
    dated = ({"commit": commit(n), "committed_at": day(n - 0.1)} for n in range(14))
    api.post(*(nightly(n, 1.15 if n >= 10 else 1, workloads=1) | one for n, one in enumerate(dated)))
    return api


def judged(api, run):
    answer = api.get(f"runs/{api.post(run)[0]['id']}/")
    return answer["verdict"], [warning["code"] for warning in answer["warnings"]]


@pytest.mark.parametrize(
    ("base", "verdict", "code"),
    [
        ({"base_commit": commit(8)}, "no_change", "branch_baseline"),
        ({"base_commit": commit(12)}, "regression", "branch_baseline"),
        ({"base_commit": "f" * 40, "base_committed_at": day(8.5)}, "no_change", "branch_baseline"),
        ({"base_commit": "f" * 40}, "regression", "base_unknown"),
    ],
)
def test_a_branch_is_judged_at_its_merge_base(main, base, verdict, code):
    assert judged(main, nightly(15, workloads=1) | {"branch": "pr"} | base) == (verdict, [code])


@pytest.mark.parametrize("slow", [[10], [10, 11, 12]])
def test_a_branch_is_not_blamed_for_a_loss_on_main_but_is_told_of_it(steady, slow):
    steady.post(slow, 0.8)
    verdict, codes = judged(steady.api, nightly(13, 0.8) | {"branch": "pr"})
    assert (verdict != "regression", codes) == (True, ["branch_baseline", "target_has_alert"])
    assert judged(steady.api, nightly(14, 0.68) | {"branch": "worse"})[0] == "regression"


def test_a_branch_is_judged_again_once_its_merge_base_is_measured(main):
    (run,) = main.post(nightly(15, 1.15, workloads=1) | {"branch": "pr", "base_commit": commit("f")})
    main.post(nightly(16, 1.4, workloads=1) | {"commit": commit("f"), "committed_at": day(14)})
    assert "merge base" in main.get(f"runs/{run['id']}/")["warnings"][0]["message"]
    assert main.get(f"runs/{run['id']}/")["warnings"][0]["code"] == "branch_baseline"


def test_reruns_of_a_commit_count_as_repeats_and_settle_its_verdict(api):
    api.post(*(single(n, qps=100 + 3 * (n % 3 - 1)) for n in range(20)))
    runs = [
        api.post(single(20 + n, qps=95 + n / 10) | {"branch": "pr", "commit": "abc"})[0] for n in range(4)
    ]
    first, last = (api.get(f"runs/{run['id']}/")["comparison"] for run in (runs[0], runs[-1]))
    assert (first["verdict"] != "regression", last["verdict"]) == (True, "regression")
    assert last["workloads"][0]["points"][0]["candidate"] == pytest.approx(95.15)
    assert "mean of 4 runs" in last["sentence"]


def test_older_commits_take_their_place_and_fix_nothing(main):
    main.post(
        *(
            nightly(n, 0.9, workloads=1) | {"commit": commit(n), "committed_at": day(n - 0.1)}
            for n in (14, 15)
        )
    )
    older = ({"commit": commit(f"a{n}"), "committed_at": day(13.2 + n / 10)} for n in range(2))
    main.post(*(nightly(16 + n, 1.15, workloads=1) | one for n, one in enumerate(older)))
    (alert,) = main.get("alerts/", {"state": "open"})["results"]
    assert alert["commits"] == {"good": commit("a1"), "bad": commit(14)}


def test_a_tracked_branch_has_its_own_history_until_it_is_no_longer_tracked(steady):
    steady.api.post(*(nightly(n + 0.5, 0.7 if n < 6 else 0.5) | {"branch": "10.11"} for n in range(8)))
    assert steady.alerts() == []
    steady.do("PATCH", "", {"tracked_branches": ["10.*"]})
    assert [(one["branch"], round(one["change_pct"])) for one in steady.alerts()] == [
        ("10.11", pytest.approx(-29, abs=1))
    ]
    assert len(steady.api.get("history/", {"branch": "10.11"})["points"]) == 8
    steady.do("PATCH", "", {"tracked_branches": []})
    assert [one["state"] for one in steady.alerts()] == ["withdrawn"]


def test_the_only_branch_becomes_the_main_one_at_its_third_run(api):
    runs = [api.post(single(n, qps=100) | {"branch": "trunk"})[0] for n in range(2)]
    assert api.get("")["main_branch"] is None
    assert judged(api, single(2, qps=50) | {"branch": "trunk"})[0] == "regression"
    assert (api.get("")["main_branch"], len(api.get("alerts/")["results"])) == ("trunk", 1)
    assert "main_branch_adopted" in [one["code"] for one in api.get(f"runs/{runs[1]['id'] + 1}/")["warnings"]]
