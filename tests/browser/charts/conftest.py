import pytest
from playwright.sync_api import expect

# What Chart.js holds for a canvas: {label: [[x, y], …]}.
_DRAWN = """canvas => Object.fromEntries(
    Chart.getChart(canvas).data.datasets.map(({ label, data }) => [label, data.map(({ x, y }) => [x, y])]))"""
_POSITION = """(canvas, [label, index]) => {
    const chart = Chart.getChart(canvas);
    const line = chart.data.datasets.findIndex(dataset => dataset.label === label);
    const { x, y } = chart.getDatasetMeta(line).data.at(index);
    return { x, y };
}"""
_WATCH_TEXT = """window.painted = [];
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...rest) {
    painted.push({ text, x, y, align: this.textAlign });
    fillText.call(this, text, x, y, ...rest);
};"""


class Drawn:
    """A chart in the browser."""

    def __init__(self, figure):
        self.figure = figure
        self.canvas = figure.locator(".plot > canvas")
        self.tooltip = figure.get_by_role("status")

    def lines(self):
        return {label: dict(points) for label, points in self.canvas.evaluate(_DRAWN).items()}

    def position(self, label, index):
        return self.canvas.evaluate(_POSITION, [label, index])

    def read(self, expression):
        return self.canvas.evaluate(f"canvas => Chart.getChart(canvas).{expression}")

    def press(self, name):
        self.figure.get_by_text(name, exact=True).click()


@pytest.fixture
def chart(page):
    """`chart(title)` waits until it is drawn."""
    return lambda title="", within=page: Drawn(
        within.locator("figure[data-state=drawn]", has_text=title).first
    )


@pytest.fixture
def choose(page):
    """`with choose():` waits for the view that a control loads."""
    return page.expect_navigation


@pytest.fixture
def clipboard(page):
    """`clipboard()` waits for a copy, and gives its text."""

    def clipboard():
        expect(page.locator("#toast")).to_have_text("Copied")
        page.locator("#toast").evaluate("toast => toast.replaceChildren()")
        return page.evaluate("navigator.clipboard.readText()")

    return clipboard


@pytest.fixture
def painted(page):
    """`painted()` gives the texts written on any canvas since it was last called."""
    page.add_init_script(_WATCH_TEXT)
    return lambda: page.evaluate("painted.splice(0)")
