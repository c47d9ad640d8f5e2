import re

from hypothesis import given
from hypothesis import strategies as st

from apps.formats.tools.cleaning import single_spaced


@given(st.text("a µ\t\xa0\n\ud800", max_size=12), st.sampled_from([1, 30_000]))
def test_blanks_become_one_space_and_leave_the_ends_of_lines(part, times):
    text = "\n" + part * times
    expected = re.sub("[ \t\xa0]+", " ", text).replace(" \n", "\n").replace("\n ", "\n")
    assert single_spaced(text) == expected
