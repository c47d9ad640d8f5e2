import re
from pathlib import Path

import pytest

from apps.dashboard.charts.model import Axis, Band, Callout, Line, Look, Plot, Point, Scale, Stroke
from apps.dashboard.studies import pictures

STYLES = Path(__file__).parents[3] / "frontend/src"


def texts(x, y, points, **more):
    lines = [Line(Look(stroke, n / 4, dash=n), points, stroke) for n, stroke in enumerate(Stroke)]
    return re.findall(">([^<>]+)</text>", pictures.svg(Plot("t", "s", x, y, lines, **more), pictures.WIDE))


@pytest.mark.parametrize(
    ("x", "places", "ticks"),
    [
        (Axis("", Scale.LOG2), (1, 6, 256), {"1", "6", "256"}),
        (Axis("", Scale.NAMES, [(0, "5.7"), (1, "8.0")]), (0, 1), {"5.7", "8.0"}),
        (Axis("", Scale.TIME, [(1.705e12, "6.8.0")]), (1.7e12, 1.71e12), {"Dec", "Feb", "6.8.0"}),
        (Axis("", Scale.ORDER), (1, 3), {"1", "2", "3"}),
    ],
)
def test_each_kind_of_axis_names_its_places(x, places, ticks):
    points = [Point(place, 20_000 + 10_000 * n, error=500) for n, place in enumerate(places)]
    marks = {
        "bands": [Band(places[0], places[1], 2e4, 1e4, 3e4)],
        "callouts": [Callout(places[1], "−9% here", "bad")],
    }
    assert {*ticks, "0", "20k", "−9% here", "trace"} <= set(
        texts(x, Axis("", Scale.FROM_ZERO), points, **marks)
    )


@pytest.mark.parametrize("values", [(0, 0), (-5, 1e100), (1e-100, 1e-100)])
@pytest.mark.parametrize("x", [Scale.LINEAR, Scale.BARS])
def test_extreme_values_are_drawn(x, values):
    points = [Point(n, value, value="it") for n, value in enumerate(values)]
    assert "qps" in texts(Axis("", x), Axis("qps", Scale.FROM_ZERO), points)


def test_the_colours_are_those_of_the_pages():
    light = dict(re.findall(r"--([\w-]+): light-dark\((#\w+),", (STYLES / "styles/tokens.css").read_text()))
    assert pictures._INK.items() <= light.items()


def test_a_picture_is_drawn_again_only_when_what_it_shows_has_changed(monkeypatch):
    def picture(value):
        return texts(Axis("", Scale.ORDER), Axis("kept", Scale.LINEAR), [Point(1, 0), Point(2, value)])

    first = picture(5)
    assert picture(900) != first
    monkeypatch.delattr(pictures, "Figure")
    assert picture(5) == first
