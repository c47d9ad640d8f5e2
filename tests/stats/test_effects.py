import math

import pytest

from apps.stats.effects import Shift, effect_verdict, pool_effect
from apps.stats.samples import Rule
from benchmarks.effects import Design, rates

HIGHER = Rule("higher")
ALLOCATORS = {"allocator": ["glibc", "glibc", "tcmalloc", "tcmalloc"]}


def shifts(*percents, margin=0.02):
    return [Shift(math.log1p(percent / 100), margin) for percent in percents]


def test_pairs_that_agree_narrow_the_interval():
    effect = pool_effect(shifts(-5, -5, -5, -5), ALLOCATORS, HIGHER)
    assert effect.mean == pytest.approx((math.log(0.95), 0.01))
    assert not effect.scattered
    assert effect.interactions == []


def test_pairs_that_disagree_widen_the_interval_and_are_led_by_their_median():
    effect = pool_effect(shifts(-3, -4, -3, -30), {}, HIGHER)
    assert effect.mean.margin > 0.2
    assert effect.scattered
    assert math.expm1(effect.median) == pytest.approx(-0.035, abs=1e-3)


def test_an_interaction_gives_the_effect_at_each_value():
    (interaction,) = pool_effect(shifts(-10, -10, 0, 0), ALLOCATORS, HIGHER).interactions
    found = {
        value: (round(shift.fractions()[0], 3), pairs) for value, (shift, pairs) in interaction.parts.items()
    }
    assert (interaction.tag, found) == ("allocator", {"glibc": (-0.1, 2), "tcmalloc": (0, 2)})


@pytest.mark.parametrize(
    "pairs",
    [shifts(-6, -6, -3, -3, margin=0.05), shifts(-20, 0, -12, 4), shifts(-1, -1, 0, 0, margin=0.001)],
    ids=["within the noise", "within the spread between pairs", "below the minimum effect"],
)
def test_a_doubtful_difference_is_no_interaction(pairs):
    assert pool_effect(pairs, ALLOCATORS, HIGHER).interactions == []


def test_two_pairs_that_agree_by_luck_make_no_interaction():
    assert (
        pool_effect(shifts(100, 126, 126, margin=math.nan), {"kernel": list("abb")}, HIGHER).interactions
        == []
    )


def test_the_tag_that_explains_most_comes_first():
    others = {"disk": list("aaabbbbb"), "allocator": list("ggggtttt")}
    effect = pool_effect(shifts(-20, -20, -20, -20, 0, 0, 0, 0), others, HIGHER)
    assert [interaction.tag for interaction in effect.interactions] == ["allocator", "disk"]


def test_with_unknown_noise_only_the_spread_of_several_pairs_gives_an_interval():
    assert math.isnan(pool_effect(shifts(-5, margin=math.nan), {}, HIGHER).mean.margin)
    two = pool_effect(shifts(-5, -30, margin=math.nan), {"disk": ["a", "b"]}, HIGHER)
    assert two.mean.margin > 1
    assert two.interactions == []


@pytest.mark.parametrize(
    ("percent", "margin", "better", "verdict"),
    [
        (-5, 0.02, "higher", "regression"),
        (-5, 0.02, "lower", "improvement"),
        (-5, 0.02, "", "inconclusive"),
        (-5, 0.08, "higher", "inconclusive"),
        (-1, 0.005, "higher", "no_change"),
        (-12, math.nan, "higher", "regression"),
        (-5, math.nan, "higher", "inconclusive"),
        (-1, math.nan, "higher", "no_change"),
    ],
)
def test_an_effects_verdict_agrees_with_its_interval(percent, margin, better, verdict):
    assert effect_verdict(*shifts(percent, margin=margin), Rule(better)) == verdict


def test_intervals_hold_the_truth_and_interactions_are_found_only_where_they_are():
    covered, false, found = rates(Design(pairs=4, workloads=2, levels=5, runs=1, run_noise=0.01), 100, seed=7)
    assert covered >= 0.9
    assert false <= 0.08
    assert found >= 0.8
