import pytest

from apps.dashboard.studies.text import ChartLine, chart_markdown, split, summary
from apps.dashboard.views.charts import SOURCES


def charts(text):
    return [part for part in split(text, "mysql") if isinstance(part, ChartLine)]


def html(text):
    return "".join(getattr(part, "html", "") for part in split(text, "mysql", "https://site"))


@pytest.mark.parametrize(
    "line",
    [
        "explore/?a=1&b=2",
        "/p/mysql/explore/?a=1&b=2",
        "https://any.name:8000/p/mysql/explore/?a=1&b=2#top",
        "<http://host/p/mysql/explore/embed/?a=1&b=2>",
        "  ![](explore?a=1&b=2) ",
        "[](</p/mysql/explore/?a=1&b=2>)",
    ],
)
def test_a_charts_address_on_its_own_line_is_that_chart(line):
    assert charts(f"Before\r\n{line}\r\nafter") == [ChartLine("explore/?a=1&b=2")]


@pytest.mark.parametrize(
    "text",
    [
        "```\nexplore/?a=1\n```",
        "    explore/?a=1",
        "- explore/?a=1",
        "See [this](explore/?a=1).",
        "history",
        "/p/other/explore/",
        "runs/",
    ],
)
def test_elsewhere_it_stays_text(text):
    assert charts(text) == []
    assert html(text)


def test_an_added_address_survives_its_brackets():
    (line,) = charts(chart_markdown("explore/?workload=a (b)<c>&x=%3D"))
    assert line.address == "explore/?workload=a%20%28b%29%3Cc%3E&x=%3D"


def test_the_text_around_a_chart_keeps_its_source_and_its_references():
    before, chart, after = split(
        "A [link][1].\n![The \\[best\\]](matrix/)\n\nEnd.\n\n[1]: runs/7/", "mysql", "https://site"
    )
    assert (before.markdown, chart.caption, after.markdown) == (
        "A [link][1].",
        "The [best]",
        "End.\n\n[1]: runs/7/",
    )
    assert 'href="https://site/p/mysql/runs/7/"' in before.html


def test_the_html_fits_the_pages_policy():
    made = html("# Title\n\n| a |\n|--:|\n| 1 |\n\n[![alt](http://x/a.png)](http://[bad)")
    assert "<h2>Title</h2>" in made
    assert '<td class="align-right">' in made
    assert (made.count("<a "), made.count("<img"), made.count("style=")) == (1, 0, 0)


def test_a_summary_is_the_first_paragraph():
    assert summary("# Head\n\nexplore/\n\nIt **halves**\nat `64`.\n\nMore.", "mysql") == "It halves at 64."


def test_every_page_of_charts_can_be_shown_in_a_study():
    addresses = [source.path.replace("<id:id>", "7") for source in SOURCES.values()]
    assert charts("\n".join(addresses)) == list(map(ChartLine, addresses))
