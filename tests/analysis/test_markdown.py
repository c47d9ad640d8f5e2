import pytest

from apps.analysis.text.markdown import escape, table


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("oltp_read_write: qps −5.0% (pti=on)", "oltp_read_write: qps −5.0% (pti=on)"),
        ("<img src=x>", r"\<img src=x\>"),
        ("[a](https://b.example)", r"\[a\](https\://b.example)"),
        ("www.b.example", r"www\.b.example"),
        ("_a_ *b* `c` ~d~ $e$ &amp;", r"\_a\_ \*b\* \`c\` \~d\~ \$e\$ \&amp;"),
        ("@team #12", "@\u2060team \\#\u206012"),
        ("- a\n\n# b", r"\- a \# b"),
        ("1. a", r"1\. a"),
        ("4.4.0-109", "4.4.0-109"),
        ("+5.0%", "+5.0%"),
    ],
)
def test_text_never_becomes_markup_and_ordinary_text_stays_readable(text, escaped):
    assert escape(text) == escaped


def test_a_cell_cannot_break_out_of_its_table():
    assert table(["a", "b"], [["x|y", "z\\"]]) == "| a | b |\n| --- | --- |\n| x\\|y | z\\\\ |"
