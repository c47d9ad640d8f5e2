import pytest

from apps.analysis.text import wording


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (-27.65432, "−27.7%"),
        (0.44, "+0.4%"),
        (-0.04, "0.0%"),
        (-100, "−100.0%"),
        (12345, "+12,345%"),
        (None, "n/a"),
    ],
)
def test_a_percentage_has_its_sign_unless_it_rounds_to_zero(change, text):
    assert wording.percent(change) == text


@pytest.mark.parametrize(
    ("value", "text"), [(227077.4, "227,077"), (1.15, "1.15"), (0, "0"), (3e-7, "3e-07"), (1e300, "1e+300")]
)
def test_a_number_is_short_at_any_size(value, text):
    assert wording.number(value) == text


@pytest.mark.parametrize(
    ("items", "text"),
    [("", ""), ("a", "a"), ("ab", "a and b"), ("abcd", "a, b, c and d"), ("abcde", "a, b, c and 2 more")],
)
def test_a_long_list_is_cut_and_says_so(items, text):
    assert wording.listed(items) == text


def test_an_absent_tag_is_named_as_such():
    assert wording.change_list({"lto": (None, "on")}) == "lto (not set) → on"
    assert wording.distinguishing([{"a": "1"}, {"a": "1", "b": "2"}]) == [{"b": None}, {"b": "2"}]
