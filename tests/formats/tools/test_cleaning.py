import re

from hypothesis import given
from hypothesis import strategies as st

from apps.formats.tools.cleaning import single_spaced


@given(st.text("a µ\t\xa0\n\ud800", max_size=12))
def test_blanks_become_one_space_and_leave_the_ends_of_lines(part):
    text = "\n" + part
    expected = re.sub("[ \t\xa0]+", " ", text).replace(" \n", "\n").replace("\n ", "\n")
    assert single_spaced(text) == expected
