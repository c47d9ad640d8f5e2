from itertools import product

import pytest

from apps.analysis.effects import shifts, tag_effects
from tests.samples import nightly, single, store


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def test_a_grid_gives_each_tags_own_effect(project, api):
    grid = product({"6.9": 1, "6.10": 0.9}.items(), {"glibc": 1, "je": 1.2}.items())
    store(project, *(nightly(n, a * b, kernel=k, allocator=m) for n, ((k, a), (m, b)) in enumerate(grid)))
    kernel, allocator = api.get("effects/")["effects"]
    assert (kernel["from"], kernel["to"], kernel["verdict"]) == ("6.9", "6.10", "regression")
    assert kernel["interval_pct"][0] < -10 < kernel["interval_pct"][1]
    assert (kernel["depends_on"], kernel["confounders"], len(kernel["pairs"])) == ([], [], 2)
    assert allocator["change_pct"] == pytest.approx(20, abs=1)
    (narrowed,) = api.get("effects/", {"tag.allocator": "je"})["effects"]
    assert (narrowed["tag"], len(narrowed["pairs"])) == ("kernel", 1)


def test_the_earlier_value_is_the_one_that_ran_first_whatever_the_order_of_upload(project, api):
    store(project, nightly(5, kernel="a"))
    store(project, nightly(0, kernel="b"))
    (effect,) = api.get("effects/")["effects"]
    assert (effect["from"], effect["to"]) == ("b", "a")


def test_a_zero_is_left_out_with_a_warning(project, api):
    store(project, single(0, qps=100, errors=0), single(1, qps=50, errors=3) | {"tags": {"hardware": "slow"}})
    answer = api.get("effects/")
    assert [(effect["metric"], effect["interval_pct"]) for effect in answer["effects"]] == [("qps", None)]
    assert codes(answer) == ["no_ratio"]


def test_too_little_data_is_explained(project, api):
    assert codes(api.get("effects/")) == ["no_match"]
    store(project, nightly(0))
    assert codes(api.get("effects/")) == ["no_effects"]


@pytest.mark.parametrize(("limit", "most"), [("MAX_CONFIGURATIONS", 3), ("MAX_PAIRS", 2)])
def test_past_a_limit_the_newest_are_used_with_a_warning(project, api, monkeypatch, limit, most):
    monkeypatch.setattr(tag_effects, limit, most)
    store(project, *(nightly(n, kernel=f"6.{n}") for n in range(8)))
    answer = api.get("effects/")
    assert min(effect["from"] for effect in answer["effects"]) == "6.5"
    assert codes(answer) == ["too_many_configurations"]


def test_pairs_that_are_assessed_together_come_out_as_they_do_alone(project, api, monkeypatch):
    for at, (hardware, kernel) in enumerate(product("abc", "123")):
        tags = {"hardware": hardware, "kernel": kernel}
        store(
            project, *(nightly(10 * at + n, 0.95**at, 1 + at % 2, 0.005 * at, **tags) for n in range(1 + at))
        )

    def figures():
        pairs = [pair for effect in api.get("effects/")["effects"] for pair in effect["pairs"]]
        return [figure for pair in pairs for figure in (pair["change_pct"], *pair["interval_pct"])]

    together = figures()
    monkeypatch.setattr(shifts, "BATCH_SERIES", 1)
    assert len(together) == 18 * 3
    assert together == pytest.approx(figures())


def test_values_without_a_ratio_are_not_blamed_on_missing_configurations(project, api):
    store(project, *(single(n, qps=-5) | {"tags": {"kernel": str(n)}} for n in range(2)))
    assert codes(api.get("effects/")) == ["no_ratio"]
