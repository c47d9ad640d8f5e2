import pytest

from apps.analysis.compare import comparing, pairing
from apps.projects.creation import ensure_project
from apps.results.models import Run
from tests.samples import nightly, single, store, study

KERNELS = {"baseline.kernel": "6.1", "candidate.kernel": "6.2"}


@pytest.fixture
def compare(api):
    return lambda query: api.get("compare/", query)


@pytest.fixture
def pair(compare):
    def only(query):
        (found,) = compare(query)["pairs"]
        return found

    return only


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def change(pair):
    return pair["summary"][0]["change_pct"]


def on_kernel(run, kernel, **more):
    return run | {"tags": run["tags"] | {"kernel": kernel}} | more


def test_each_candidate_is_paired_with_its_nearest_baseline_and_the_worst_comes_first(project, compare):
    store(project, nightly(0, allocator="je"), nightly(0, 2, allocator="glibc"))
    store(project, nightly(1, kernel="6.2", allocator="je"), nightly(1, 1.6, kernel="6.2", allocator="glibc"))
    found = [
        (
            pair["baseline"]["tags"]["allocator"],
            pair["candidate"]["tags"]["allocator"],
            round(change(pair), -1),
        )
        for pair in compare(KERNELS)["pairs"]
    ]
    assert found == [("glibc", "glibc", -20), ("je", "je", 0)]


def test_a_tie_goes_to_the_same_machine_and_then_to_the_latest_before_the_candidate(project, pair):
    store(
        project,
        *(nightly(n, kernel=f"6.{n}") for n in range(5)),
        nightly(1.5, kernel="6.2", hardware="other"),
    )
    assert pair({"candidate.kernel": "6.2", "candidate.hardware": "box"})["changed"] == {
        "kernel": ["6.1", "6.2"]
    }


@pytest.mark.parametrize("query", [{"baseline.kernel": "6.1"}, {"candidate.kernel": "6.2"}])
def test_a_side_left_out_is_everything_else(project, pair, query):
    store(project, nightly(0), nightly(1, kernel="6.2"))
    assert pair(query)["changed"] == {"kernel": ["6.1", "6.2"]}


def test_a_configuration_on_both_sides_is_paired_with_another_where_there_is_one(project, pair):
    store(project, nightly(0), nightly(1, kernel="6.2"))
    assert pair({"baseline.hardware": "box", "candidate.kernel": "6.2"})["changed"] == {
        "kernel": ["6.1", "6.2"]
    }


def test_a_side_compared_with_itself_is_no_change_and_says_why(project, compare):
    runs = store(project, *(nightly(n) for n in range(6)))
    for name, value in (("kernel", "6.1"), ("run", runs[-1].id)):
        answer = compare({f"baseline.{name}": value, f"candidate.{name}": value})
        assert (codes(answer), change(answer["pairs"][0])) == (["same_runs"], 0)
        assert answer["pairs"][0]["verdict"] == "no_change"


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({}, "Say what to compare"),
        ({"baseline.kernel": "6.1"}, "nothing else to compare"),
        (KERNELS, 'No run for the candidate has kernel "6.2".'),
        ({"baseline.commit": "abc"}, 'No run for the baseline has commit "abc".'),
        ({"baseline.kernel": "6.1", "workload": "nope"}, 'No result has workload "nope".'),
    ],
)
def test_a_query_that_gives_no_pair_says_why(project, compare, query, words):
    store(project, nightly(0))
    answer = compare(query)
    assert answer["pairs"] == []
    assert words in answer["warnings"][0]["message"]


@pytest.mark.parametrize(
    "query", ["baseline.run=x", "candidate.run=-1", f"baseline.run={10**30}", "last=0", "kernel=1"]
)
def test_a_malformed_query_is_refused_by_name(api, query):
    response = api.call("GET", f"compare/?{query}")
    assert response.status_code == 400
    assert query.partition("=")[0] in response.json()["detail"]


def test_another_projects_run_matches_nothing(project, compare):
    store(project, nightly(0))
    (theirs,) = store(ensure_project("other"), nightly(0))
    answer = compare({"baseline.run": theirs.id})
    assert (answer["pairs"], codes(answer)) == ([], ["no_match"])


def test_a_side_pools_its_latest_runs_since_its_last_change(project, pair):
    runs = store(
        project, *(nightly(n, 1 if n < 20 else 0.8) for n in range(26)), nightly(26, 0.8, kernel="6.2")
    )
    found = pair(KERNELS)
    assert found["baseline"]["runs"] == [run.id for run in runs[25:19:-1]]
    assert (found["verdict"], found["workloads"][0]["noise"]) == ("no_change", "history")
    assert pair(KERNELS | {"last": 2})["baseline"]["runs"] == [runs[25].id, runs[24].id]


def test_excluded_and_branch_runs_are_not_pooled_but_can_be_named(project, pair):
    main, bad, _, _ = store(
        project, nightly(0), nightly(1, 0.5), nightly(2, 0.7) | {"branch": "try"}, nightly(3, kernel="6.2")
    )
    Run.objects.filter(id=bad.id).update(excluded=True)
    assert pair(KERNELS)["baseline"]["runs"] == [main.id]
    assert change(pair({"candidate.run": bad.id})) == pytest.approx(-50, abs=1)
    for query in ({"candidate.branch": "try"}, {"baseline.branch": "main", "candidate.branch": "try"}):
        assert change(pair(query)) == pytest.approx(-30, abs=1)


def test_two_runs_are_judged_by_the_noise_of_their_history(project, pair):
    runs = store(project, *(single(n, qps=100 + n % 2) for n in range(8)), single(8, qps=94))
    found = pair({"baseline.run": runs[6].id, "candidate.run": runs[8].id})
    assert (found["verdict"], found["workloads"][0]["noise"]) == ("regression", "history")
    assert found["sentence"] == "The workload w regressed: qps fell 6.0%, from 100 to 94."


def test_one_run_alone_is_set_against_the_runs_before_or_after_it(project, pair):
    first, second, third = (run.id for run in store(project, nightly(0), nightly(1), nightly(2)))
    assert pair({"candidate.run": second})["baseline"]["runs"] == [first]
    assert pair({"baseline.run": second})["candidate"]["runs"] == [third]


def test_the_first_run_on_a_kernel_is_set_against_the_old_kernel(project, pair):
    _, first, _ = store(project, nightly(0), nightly(1, kernel="6.2"), nightly(2, kernel="6.2"))
    assert pair({"candidate.run": first.id})["changed"] == {"kernel": ["6.1", "6.2"]}


def test_a_tag_that_differs_between_two_commits_is_a_confounder(project, pair):
    store(
        project,
        nightly(0) | {"commit": "a"},
        nightly(1, 0.8, kernel="6.2") | {"commit": "b", "branch": "try"},
    )
    found = pair({"baseline.commit": "a", "candidate.commit": "b"})
    assert (found["verdict"], found["confounders"], found["candidate"]["commit"]) == (
        "regression",
        ["kernel"],
        "b",
    )


def test_the_summary_says_what_it_left_out(project, pair):
    store(project, nightly(0, workloads=3), nightly(1, workloads=2, kernel="6.2"))
    found = pair(KERNELS)
    assert (found["summary"][0]["points"], found["summary"][0]["points_left_out"]) == (10, 5)
    assert "leave out 5 points that only the baseline has: workload-2 qps" in found["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("old", "new", "verdict", "words"),
    [
        ({"qps": 100}, {"qps": 0}, "regression", "qps fell 100.0%, from 100 to 0."),
        ({"errors": 0}, {"errors": 5}, "regression", "errors rose from 0 to 5."),
        ({"qps": 0}, {"qps": 0}, "no_change", "no workload regressed or improved."),
        ({"time_ns": 10}, {"time_ns": 5}, "improvement", "improved: time_ns fell 50.0%, from 10 to 5."),
        (
            {"qps": 100},
            {"qps": 95},
            "inconclusive",
            "the noise is unknown; about 4 separate runs of each side",
        ),
        ({"widgets": 10}, {"widgets": 5}, "inconclusive", "until it is known which way is better."),
        ({"qps": 1}, {"tps": 1}, "inconclusive", "no workload, metric and concurrency in common."),
        ({"qps": 1e-99}, {"qps": 1e99}, "improvement", "from 1e-99 to 1e+99."),
    ],
)
def test_the_sentence_fits_the_finding(project, api, pair, old, new, verdict, words):
    store(project, on_kernel(single(0, **old), "6.1"), on_kernel(single(1, **new), "6.2"))
    found = pair(KERNELS)
    assert found["verdict"] == verdict
    assert words in found["sentence"]
    assert api.call("GET", "compare/", query=KERNELS | {"format": "markdown"}).status_code == 200


def test_a_host_fact_that_changed_under_the_same_tags_is_reported(project, api, pair):
    (old,) = store(project, nightly(0), **{"host.governor": "performance"})
    (new,) = store(project, nightly(1, 0.8), **{"host.governor": "powersave"})
    query = {"baseline.run": old.id, "candidate.run": new.id}
    assert pair(query)["facts_changed"] == {"governor": ["performance", "powersave"]}
    assert (
        "governor performance → powersave"
        in api.call("GET", "compare/", query=query | {"format": "markdown"}).text
    )


def test_a_loss_at_every_level_is_slower_per_query(project, pair):
    def sweep(number, per_client):
        results = [
            {"workload": "w", "concurrency": n, "metrics": {"qps": per_client * n / (1 + 0.02 * (n - 1))}}
            for n in (1, 2, 4, 8, 16, 32)
        ]
        return nightly(number, kernel=f"6.{number}") | {"results": results}

    store(project, sweep(1, 1000), sweep(2, 800))
    assert pair(KERNELS)["workloads"][0]["scalability"] == "slower per query"


def test_markdown_keeps_a_tag_as_text(project, api):
    store(project, nightly(0), nightly(1, 0.8, kernel="<b>|x"))
    response = api.call("GET", "compare/", query={"baseline.kernel": "6.1", "format": "markdown"})
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    assert r"**Regression.** With kernel 6.1 → \<b\>\|x, all 4 workloads regressed" in response.text
    assert "<b>" not in response.text


def test_too_many_candidates_are_cut_to_the_newest_with_a_warning(project, compare, monkeypatch):
    monkeypatch.setattr(comparing, "MAX_PAIRS", 2)
    store(project, *(nightly(n, kernel=f"6.{n}") for n in range(5)))
    answer = compare({"baseline.kernel": "6.0"})
    assert {pair["candidate"]["tags"]["kernel"] for pair in answer["pairs"]} == {"6.3", "6.4"}
    assert codes(answer) == ["too_many_pairs"]


def test_a_commit_may_be_shortened_while_it_stays_unique(project, api, pair):
    hashes = ["abcdef01" + "0" * 32, "abcdef02" + "f" * 32, "1234567", "1234567" + "8" * 33]
    store(project, *(nightly(n) | {"commit": commit} for n, commit in enumerate(hashes)))
    found = pair({"baseline.commit": "abcdef02", "candidate.commit": "1234567"})
    assert [found["baseline"]["commit"], found["candidate"]["commit"]] == hashes[1:3]
    refusal = api.call("GET", "compare/", query={"baseline.commit": "abcdef0"}).json()
    assert refusal["detail"] == "baseline.commit: several commits start with abcdef0; give more of it"


def test_a_tag_named_like_a_selector_is_reached_by_its_prefix(project, pair):
    store(project, nightly(0, run="cold"), nightly(1, 2, run="warm"))
    found = pair({"baseline.tag.run": "cold", "candidate.tag.run": "warm"})
    assert (found["changed"], found["confounders"]) == ({"run": ["cold", "warm"]}, [])


def test_a_loss_that_is_the_same_everywhere_is_said_once(project, pair):
    store(project, nightly(0, workloads=1, noise=0), nightly(1, 0.5, workloads=1, noise=0, kernel="6.2"))
    assert pair(KERNELS)["sentence"].endswith("qps fell 50.0% overall.")


def test_only_the_worst_workloads_have_their_scalability_fitted(project, pair, monkeypatch):
    monkeypatch.setattr(pairing, "MAX_FITTED", 1)

    def run(kernel, **speeds):
        points = [(name, n, speed * n) for name, speed in speeds.items() for n in (1, 2, 4, 8, 16)]
        results = [{"workload": name, "concurrency": n, "metrics": {"qps": qps}} for name, n, qps in points]
        return {"tags": {"kernel": kernel}, "results": results}

    store(project, run("6.1", a=100, b=100), run("6.2", a=80, b=50))
    assert [one["scalability"] for one in pair(KERNELS)["workloads"]] == [None, "slower per query"]


def test_a_broad_loss_is_named_beside_a_deeper_one_at_a_single_level(project, pair):
    slow = nightly(1, workloads=2, noise=0, kernel="6.2")
    broad = slow["results"][0]["workload"]
    for result in slow["results"]:
        result["metrics"]["qps"] *= 0.8 if result["workload"] == broad else 1
    slow["results"][-1]["metrics"]["qps"] *= 0.7
    store(project, nightly(0, workloads=2, noise=0), slow)
    assert pair(KERNELS)["sentence"].endswith(f"over a whole sweep, {broad} qps moved most, by −20.0%.")


def test_choosing_a_workload_or_a_metric_changes_no_verdict_or_interval(project, api, compare):
    study(project, "nuc-sysbench")
    sides = {"baseline.kernel": "4.8.0-36", "candidate.kernel": "4.13.0-26"}

    def results(**narrowing):
        pairs = compare(sides | narrowing)["pairs"]
        return {
            (str(pair["candidate"]["tags"]), one["workload"], one["metric"]): one | {"scalability": None}
            for pair in pairs
            for one in pair["workloads"]
        }

    whole = results()
    _, workload, metric = min(whole)
    assert results(workload=workload) == {key: one for key, one in whole.items() if key[1] == workload}
    assert results(metric=metric) == {key: one for key, one in whole.items() if key[2] == metric}
    pairs = compare(sides | {"workload": workload, "metric": metric})["pairs"]
    pair = next(one for one in pairs if not one["confounders"])
    assert pair["summary"][0]["interval_pct"] == pair["workloads"][0]["interval_pct"]
    rows = api.get("matrix/", {"by": "kernel", "metric": metric})["rows"]
    of_workload = api.get("matrix/", {"by": "kernel", "metric": metric, "workload": workload})["rows"]
    assert [row["cells"] for row in of_workload] == [
        row["cells"] for row in rows if row["workload"] == workload
    ]
    (as_effect,) = (
        one
        for effect in api.get("effects/", {"workload": workload, "metric": metric})["effects"]
        for one in effect["pairs"]
        if (one["baseline"], one["candidate"]) == (pair["baseline"]["tags"], pair["candidate"]["tags"])
    )
    assert as_effect["interval_pct"] == pytest.approx(pair["workloads"][0]["interval_pct"])


def test_a_commit_that_changed_with_the_kernel_is_a_suspect_until_both_sides_have_one(project, api, pair):
    api.post(*(nightly(n) | {"commit": f"c{n}"} for n in range(6)))
    api.post(nightly(6, 0.8, kernel="6.2") | {"commit": "c6"})
    (alert,), (effect,) = api.get("alerts/")["results"], api.get("effects/")["effects"]
    assert alert["confounders"] == ["kernel", "commit"]
    assert pair(KERNELS)["confounders"] == effect["confounders"] == ["commit"]
    for answer in (alert, effect, pair(KERNELS)):
        assert answer["next_run"]["sentence"].endswith("To separate them, run commit c5 with kernel 6.2.")
        assert (answer["next_run"]["commit"], answer["next_run"]["measured"]) == ("c5", False)
    store(project, nightly(7, 0.8, kernel="6.2") | {"commit": "c5"})
    assert (pair(KERNELS)["confounders"], pair(KERNELS)["next_run"]) == ([], None)
    assert api.get("effects/")["effects"][0]["confounders"] == []
    assert api.get("alerts/")["results"][0]["next_run"]["measured"]


def test_where_throughput_and_latency_both_regress_throughput_leads(api, pair):
    def run(night, qps, kernel):
        results = [{"workload": name, "metrics": {"qps": qps, "latency_ms": 8000 / qps}} for name in "ab"]
        return nightly(night, kernel=kernel) | {"results": results}

    api.post(*(run(night, 1000 + night, "6.1") for night in range(6)), run(6, 500, "6.2"))
    assert pair(KERNELS)["worst"]["metric"] == api.get("alerts/")["results"][0]["worst"]["metric"] == "qps"
    assert "qps fell 50.1%" in pair(KERNELS)["sentence"]
    assert "latency" not in pair(KERNELS)["sentence"]


@pytest.mark.parametrize(("tps", "leader"), [(39.9, "qps"), (40.1, "qps"), (30, "tps")])
def test_of_rates_that_fell_alike_the_same_one_always_leads(api, pair, tps, leader):
    before = (single(night, qps=1000 + night, tps=50 + night / 20) for night in range(6))
    *_, run = api.post(
        *(on_kernel(one, "6.1") for one in before), on_kernel(single(6, qps=800, tps=tps), "6.2")
    )
    assert pair(KERNELS)["worst"]["metric"] == api.get("alerts/")["results"][0]["worst"]["metric"] == leader
    assert f"{leader} fell" in pair(KERNELS)["sentence"]
    assert Run.objects.get(id=run["id"]).judgement.metric == leader


def test_a_throughput_leads_where_nothing_changed(api):
    nights = (single(night, qps=1000, latency_ms=10 + night / 100) for night in range(7))
    *_, run = api.post(*nights)
    judged = Run.objects.get(id=run["id"])
    assert (judged.verdict, judged.judgement.metric) == ("no_change", "qps")


def test_of_several_regressions_the_largest_comes_first(project, compare):
    losses = {"a": 0.8, "b": 0.5, "c": 0.7}
    store(project, *(nightly(0, hardware=name) for name in losses))
    store(project, *(nightly(1, factor, hardware=name, kernel="6.2") for name, factor in losses.items()))
    assert [pair["candidate"]["tags"]["hardware"] for pair in compare(KERNELS)["pairs"]] == ["b", "c", "a"]
