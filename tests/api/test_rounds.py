"""Comparing a study's runs by their rounds."""

import pytest

HOST = (1, 0.8, 1.15, 0.7, 0.95, 0.75, 1.1, 0.85, 0.5, 0.52, 0.5, 0.51)
STUDY = {"study": "ab"}
SIDES = STUDY | {"baseline.variant": "a"}


def run(variant, number, workload="reads", **metrics):
    results = [{"workload": workload, "metrics": metrics}]
    return {"tags": {"variant": variant}, "round": number, "results": results}


def post_rounds(api, hosts=HOST, factor=0.95):
    sides = (("a", 1), ("b", factor))
    runs = [run(name, n, qps=1000 * host * share) for n, host in enumerate(hosts, 1) for name, share in sides]
    api.post(*runs, query=STUDY)


def only_pair(api):
    (pair,) = api.get("compare/", SIDES)["pairs"]
    return pair


def test_all_shared_rounds_count_and_no_others(api):
    post_rounds(api)
    api.post(run("a", 13, qps=5000), run("b", 14, qps=1), run("b", None, qps=2), query=STUDY)
    pair = only_pair(api)
    (sweep,) = pair["workloads"]
    assert (pair["verdict"], sweep["noise"], sweep["change_pct"]) == (
        "regression",
        "paired",
        pytest.approx(-5),
    )
    assert len(pair["baseline"]["runs"]) == len(pair["candidate"]["runs"]) == len(HOST)


def test_the_matrix_the_effects_and_the_page_agree(api, client, project):
    post_rounds(api)
    api.post(run("b", 13, qps=1), query=STUDY)
    cell = api.get("matrix/", STUDY | {"by": "variant"})["rows"][0]["cells"][1]
    (effect,) = api.get("effects/", STUDY)["effects"]
    assert (cell["verdict"], cell["ratio"]) == ("regression", pytest.approx(0.95))
    assert (effect["verdict"], effect["change_pct"]) == ("regression", pytest.approx(-5))
    type(project).objects.update(public=True)
    assert '<td class="muted">paired</td>' in client.get(f"{project.get_absolute_url()}compare/", SIDES).text


def test_two_runs_of_one_round_count_once(api):
    post_rounds(api, HOST[:3])
    api.post(*(run("b", n, qps=951 * HOST[n - 1]) for n in (1, 2, 3)), query=STUDY)
    pair = only_pair(api)
    assert pair["verdict"] == "inconclusive"
    assert pair["sentence"].endswith("about 4 rounds in all would settle it.")


def test_a_workload_outside_the_rounds_is_judged_as_usual(api):
    post_rounds(api)
    api.post(run("a", None, "writes", qps=100), run("b", None, "writes", qps=50), query=STUDY)
    found = [(one["noise"], one["verdict"]) for one in only_pair(api)["workloads"]]
    assert found == [("paired", "regression"), ("unknown", "regression")]


def test_sides_of_different_rounds_are_not_paired(api):
    api.post(run("a", 1, qps=100), run("b", 2, qps=50), query=STUDY)
    assert only_pair(api)["workloads"][0]["noise"] == "unknown"


def test_rounds_are_open_until_every_variant_is_settled(api):
    assert api.get("rounds/", SIDES).items() >= {("last_round", 0), ("state", "open")}
    post_rounds(api, HOST[:6])
    assert api.get("rounds/", SIDES).items() >= {("last_round", 6), ("state", "settled"), ("metric", "qps")}
    api.post(run("c", 6, qps=700), query=STUDY)
    assert api.get("rounds/", SIDES).items() >= {("state", "open"), ("verdict", "regression")}
    api.post(run("a", 7, qps=1000), run("b", 7, qps=950), query=STUDY)
    assert api.get("rounds/", SIDES)["state"] == "settled"


def test_a_metric_that_cannot_settle_is_named(api):
    api.post(run("a", 1, qps=1, score=1), run("b", 1, qps=1, score=2), query=STUDY)
    for metric, said in (("score", "high or low"), ("tps", "has no tps; it has qps, score")):
        answer = api.get("rounds/", SIDES | {"metric": metric})
        assert answer["state"] == "unjudged"
        assert said in answer["warnings"][0]["message"]
    assert api.call("GET", "rounds/").status_code == 400


@pytest.mark.parametrize("mib", ["nan", "inf", "-1", "much"])
def test_a_bad_memory_size_is_refused(api, mib):
    assert api.upload("workload,qps\nreads,5\n", server_memory_mib=mib).status_code == 400
