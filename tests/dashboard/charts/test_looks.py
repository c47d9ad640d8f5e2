from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from apps.dashboard.charts.looks import legend_of

MOVING = ["kernel"]
GRID = [
    {"hardware": "box", "kernel": k, "allocator": a}
    for k, a in product(("6.1", "6.2"), ("glibc", "tcmalloc"))
]


def test_colour_follows_the_allocator_and_the_older_kernel_is_dashed():
    looks = legend_of(GRID, GRID, MOVING).looks
    assert [(look.label, look.colour, look.dash) for look in looks] == [
        ("glibc · 6.1", "series-1", 1),
        ("tcmalloc · 6.1", "series-2", 1),
        ("glibc · 6.2", "series-1", 0),
        ("tcmalloc · 6.2", "series-2", 0),
    ]


def test_the_visitor_may_choose_what_colour_or_dash_follows():
    assert legend_of(GRID, GRID, MOVING, colour="kernel").roles == "kernel (colour) · allocator (dash)"
    assert legend_of(GRID, GRID, MOVING, dash="allocator").roles == "kernel (colour) · allocator (dash)"


def test_a_tag_that_does_not_differ_cannot_take_the_colour():
    assert legend_of(GRID, GRID, MOVING, colour="hardware").colour == "allocator"


def test_a_value_keeps_its_colour_when_others_are_filtered_out():
    known = [{"allocator": name} for name in ("glibc", "jemalloc", "tcmalloc")]
    assert [look.colour for look in legend_of(known[1:], known).looks] == ["series-2", "series-3"]


def test_more_values_than_the_palette_holds_run_along_the_ramp():
    known = [{"version": str(number)} for number in range(11)]
    assert [look.colour for look in legend_of(known, known).looks] == [number / 10 for number in range(11)]


TAGS = st.dictionaries(st.sampled_from(["kernel", "a", "b", "c"]), st.sampled_from("12345"))


@given(st.lists(TAGS, min_size=1, max_size=30, unique_by=lambda tags: frozenset(tags.items())))
def test_no_two_configurations_share_a_look_or_a_label(shown):
    looks = legend_of(shown, shown, MOVING).looks
    assert len({(look.colour, look.dash, look.marker) for look in looks}) == len(shown)
    assert len({look.label for look in looks}) == len(shown)
