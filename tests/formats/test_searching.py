import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.searching import Patterns, may_match

PATTERNS = st.recursive(
    st.sampled_from(["a", "b", "ab", "µ", "[ab]", ".", r"\n", "", "(?<=a)", "(?!b)", "(?i:A)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}{}", "{}|{}", "({}){}", "(?:{}|{})", "(?:{})?{}", "(?:{})*{}", "(?:{}){{0}}{}"]),
        inner,
        inner,
    ),
    max_leaves=8,
)


@given(PATTERNS, st.text("abµ\n\ud800", max_size=8))
def test_a_pattern_finds_what_it_would_unaided(pattern, text):
    found = [match.span() for match in Patterns(text)[pattern].finditer(text)]
    assert found == [match.span() for match in re.finditer(pattern, text)]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"\d+ (?:tps|qps)", b"12 rps", False),
        (r"\d+ (?:tps|qps)", b"12 qps", True),
        (r"(FATAL|PANIC): ", b"note: ", False),
        (r"mysql .* -p", b"mysql -u root", False),
        (r"(?i)fatal", b"FATAL", True),
        (rb"\xb5s", b"1 \xb5s", True),
    ],
)
def test_a_text_without_a_patterns_literal_text_is_ruled_out(pattern, text, expected):
    assert may_match(re.compile(pattern), text) is expected
