"""A figure as Markdown, and as the HTML that frames it on another site. export.py makes its CSV."""

from django.utils.html import escape

from apps.analysis.text import markdown
from apps.analysis.text.wording import verdict_name
from apps.dashboard.charts.model import Figure, Scale

# In pixels. A frame holds the caption, the legend and the tools besides the plot, and scrolls if they wrap.
FRAME_MARGINS = 160
LINES_HEIGHT = 320
# A line of a remark, and the letters that it holds in a blog's column.
REMARK_HEIGHT, REMARK_LETTERS = 20, 100
# As frontend/src/charts/bars.ts lays them out.
BAR_HEIGHT = 44
BARS_AXIS_HEIGHT = 56

_FRAME = '<iframe src="{}" title="{}" width="100%" height="{}" frameborder="0"></iframe>'


def figure_markdown(figure: Figure, origin: str) -> str:
    """The table, with all that a reader needs who never sees the page."""
    plot, table = figure.plot, figure.table
    verdict = f" **{verdict_name(plot.verdict).capitalize()}.**" if plot.verdict else ""
    remarks = filter(None, (table.note, *plot.remarks))
    blocks = [
        f"**{markdown.escape(plot.title)}**: {markdown.escape(plot.subtitle)}.{verdict}",
        markdown.escape(plot.about),
        table.markdown,
        "\n".join(f"- {markdown.escape(remark)}" for remark in remarks),
        f"[The live chart](<{origin}{figure.address}>)",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def figure_frame(figure: Figure, origin: str) -> str:
    plot = figure.plot
    drawn = BAR_HEIGHT * len(plot.lines) + BARS_AXIS_HEIGHT if plot.x.scale == Scale.BARS else LINES_HEIGHT
    remark_lines = sum(1 + len(remark) // REMARK_LETTERS for remark in plot.remarks)
    height = FRAME_MARGINS + drawn + REMARK_HEIGHT * remark_lines
    return _FRAME.format(escape(origin + figure.address.under("embed/")), escape(plot.title), height)
