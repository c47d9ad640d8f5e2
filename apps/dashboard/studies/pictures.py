"""A chart as a picture, drawn without a browser. It follows frontend/src/charts/ in the light theme."""

import hashlib
import io
import math
import re
import threading
import warnings
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal, cast

import matplotlib as mpl
from django.core.cache.backends.locmem import LocMemCache
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from apps.dashboard.charts.model import Axis, Callout, Line, Look, Plot, Scale, Stroke

# In inches, of which a browser shows one in 96 pixels.
WIDE, NARROW = (9.6, 3.9), (4.9, 3.0)
BAR_ROW, BARS_AXIS, TEXT_ROW, LETTER = 0.46, 0.7, 0.21, 0.075
PNG_DPI = 160
# More would bury the chart. Its table has all the lines.
MAX_LEGEND_ENTRIES, MAX_BARS = 24, 100
MAX_TICKS = 14
MAX_MARKED_POINTS = 400
# The longest report, in both its forms.
KEPT_PICTURES = 128

# The design tokens of frontend/src/styles/tokens.css.
_SERIES = ("#0072b2", "#d55e00", "#009e73", "#b8578f", "#b98100", "#5b3fb5", "#3b9fd8", "#3d4451")
_INK = {f"series-{place}": colour for place, colour in enumerate(_SERIES, 1)} | {
    "text": "#171b23",
    "muted": "#5a6373",
    "border": "#e2e5ea",
    "accent": "#2b55cc",
    "bad": "#b5350b",
    "good": "#046b7c",
    "warn": "#805600",
}
_RAMP = LinearSegmentedColormap.from_list("ramp", ["#46207a", "#2e6f9e", "#1f9e7a", "#b5a300"])
_MARKERS = "o^sDx+*"
_DASHES = ((), (4, 2.5), (1, 2), (8, 2.5))
_BAR_SHADES = (0.9, 0.4, 0.08)
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": _INK["text"],
    # A dollar sign in a user's tag is not TeX.
    "text.parse_math": False,
    # Text stays text, which the reader's own fonts can show in any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "benchsite",
    "axes.edgecolor": _INK["border"],
    "axes.labelcolor": _INK["muted"],
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": _INK["border"],
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.labelcolor": _INK["muted"] for axis in "xy"},
    **{f"{axis}tick.{kind}.size": 0 for axis in "xy" for kind in ("major", "minor")},
}
# Matplotlib's settings and its cache of fonts belong to the whole process.
_DRAWING = threading.Lock()
# Drawing is nearly all of a report's cost. A picture's key is a hash of what it shows, so none goes stale.
_KEPT = LocMemCache("pictures", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": KEPT_PICTURES}})


def svg(plot: Plot, size: tuple[float, float]) -> str:
    """To stand within a page, under a heading of its own."""
    text = _picture(plot, size, "svg", titled=False).decode()
    # Two pictures of one page would have the same names for their parts.
    return re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :])


def png(plot: Plot) -> bytes:
    return _picture(plot, WIDE, "png", titled=True)


def _picture(plot: Plot, size: tuple[float, float], form: Literal["svg", "png"], titled: bool) -> bytes:
    key = hashlib.sha256(repr((plot, size, form, titled)).encode()).hexdigest()
    return cast(bytes, _KEPT.get_or_set(key, lambda: _drawn(plot, size, form, titled)))


def _drawn(plot: Plot, size: tuple[float, float], form: Literal["svg", "png"], titled: bool) -> bytes:
    width, height = size
    letters = int(width / LETTER)
    looks = plot.looks[:MAX_LEGEND_ENTRIES]
    columns = max(1, letters // (max((len(look.label) for look in looks), default=0) + 9))
    if plot.x.scale == Scale.BARS:
        if len(plot.lines) > MAX_BARS:
            title = f"{plot.y.title} (the first {MAX_BARS} of {len(plot.lines):,} bars)"
            plot = replace(plot, lines=plot.lines[:MAX_BARS], y=replace(plot.y, title=title))
        height = BAR_ROW * len(plot.lines) + BARS_AXIS
    height += TEXT_ROW * (math.ceil(len(looks) / columns) + 2 * titled)
    content = io.BytesIO()
    with _DRAWING, mpl.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure((width, height), layout="constrained")
        axes = figure.add_subplot()
        (_bars if plot.x.scale == Scale.BARS else _lines)(axes, plot, letters)
        if titled:
            figure.suptitle(_fitted(plot.title, letters * 2 // 3), x=0.01, ha="left", size=12, weight="bold")
            axes.set_title(_fitted(plot.subtitle, letters), loc="left", size=9, color=_INK["muted"])
        if looks:
            entries = [Line2D([], [], label=_fitted(look.label, letters - 9), **_pen(look)) for look in looks]
            more = f"{len(looks)} of {len(plot.looks)} lines" if len(looks) < len(plot.looks) else None
            labels = [str(entry.get_label()) for entry in entries]
            figure.legend(
                entries,
                labels,
                loc="outside lower left",
                ncols=columns,
                frameon=False,
                handlelength=3,
                title=more,
            )
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type") if form == "svg" else ("Software",))
        figure.savefig(content, format=form, dpi=PNG_DPI, metadata=metadata)
    return content.getvalue()


def _lines(axes: Axes, plot: Plot, letters: int) -> None:
    place = _moment if plot.x.scale == Scale.TIME else float
    for band in plot.bands:
        ends: list[Any] = [place(band.start), place(band.end)]
        axes.fill_between(ends, band.low, band.high, color=_INK["series-1"], alpha=0.11, linewidth=0)
        axes.plot(ends, [band.level] * 2, color=_INK["muted"], linewidth=0.8)
    for line in plot.lines:
        _line(axes, line, place)
    for number, callout in enumerate(plot.callouts):
        label = _fitted(callout.label, max(12, 2 * letters // (len(plot.callouts) + 2)))
        _callout(axes, callout, place(callout.x), label, row=number % 3)
    _scale(axes, "x", plot.x, [point.x for line in plot.lines for point in line.points], letters)
    _scale(axes, "y", plot.y, [point.y for line in plot.lines for point in line.points], letters)


def _callout(axes: Axes, callout: Callout, at: Any, label: str, row: int) -> None:
    colour = _ink(callout.colour)
    box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour, "linewidth": 0.6}
    look: dict[str, Any] = {"ha": "center", "va": "center", "size": 8, "color": colour, "bbox": box}
    if span := callout.span:
        arrow = {"arrowstyle": "->", "color": _INK["text"], "shrinkA": 0, "shrinkB": 2}
        axes.annotate("", (at, span[1]), (at, span[0]), arrowprops=arrow).set_in_layout(False)
        text = axes.annotate(label, (at, sum(span) / 2), **look)
    else:
        axes.axvline(at, color=colour, linewidth=0.8, linestyle=(0, (3, 3)))
        text = axes.annotate(label, (at, 0.95 - 0.08 * row), xycoords=("data", "axes fraction"), **look)
    text.set_in_layout(False)


def _line(axes: Axes, line: Line, place: Callable[[float], Any]) -> None:
    strokes: dict[Stroke, dict[str, Any]] = {
        Stroke.TRACE: {"linewidth": 1, "markersize": 2 * (len(line.points) <= MAX_MARKED_POINTS)},
        Stroke.CURVE: {"marker": ""},
        Stroke.DOTS: {"linestyle": ""},
        Stroke.MARKS: {"linestyle": "", "markersize": 8, "zorder": 3},
    }
    pen = _pen(line.look) | strokes.get(line.stroke, {})
    axes.plot([place(point.x) for point in line.points], [point.y for point in line.points], **pen)
    if spread := [(place(p.x), p.y - p.error, p.y + p.error) for p in line.points if p.error]:
        axes.vlines(*zip(*spread, strict=True), color=pen["color"], linewidth=0.9)


def _bars(axes: Axes, plot: Plot, letters: int) -> None:
    for row, line in enumerate(plot.lines):
        point, colour = line.points[0], _ink(line.look.colour)
        fill = to_rgba(colour, _BAR_SHADES[line.look.dash % len(_BAR_SHADES)])
        axes.barh(
            row, point.y, 0.32, xerr=point.error or None, color=fill, edgecolor=colour, ecolor=_INK["text"]
        )
        name = _fitted(line.look.label, letters - len(point.value) - 4)
        for side, text, align in ((0.005, name, "left"), (1, point.value, "right")):
            axes.annotate(text, (side, row - 0.22), xycoords=("axes fraction", "data"), ha=align, va="bottom")
    axes.set(ylim=(len(plot.lines) - 0.6, -0.7), yticks=[])
    _scale(axes, "x", plot.y, [line.points[0].y for line in plot.lines], letters)


def _scale(axes: Axes, which: Literal["x", "y"], axis: Axis, values: list[float], letters: int) -> None:
    drawn: DrawnAxis = getattr(axes, f"{which}axis")
    drawn.set_label_text(axis.title)
    if axis.scale in (Scale.LOG, Scale.LOG2):
        axes.set(**{f"{which}scale": "log"})
        drawn.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        drawn.set_minor_locator(ticker.NullLocator())
    if axis.scale == Scale.TIME:
        drawn.set_major_locator(dates := AutoDateLocator(tz=UTC))
        drawn.set_major_formatter(ConciseDateFormatter(dates, tz=UTC))
    else:
        largest = max(map(abs, values), default=0)
        drawn.set_major_formatter(lambda value, _: _tick(value, axis.scale, largest))
    if axis.names:
        # Dates and numbers keep the foot of the chart, so the names of versions go above it.
        _name_ticks(drawn if axis.scale == Scale.NAMES else axes.secondary_xaxis("top").xaxis, axis, letters)
    if axis.scale == Scale.LOG2:
        levels = sorted({value for value in values if float(value).is_integer()})
        few = 0 < len(levels) <= MAX_TICKS
        drawn.set_major_locator(ticker.FixedLocator(levels) if few else ticker.LogLocator(2))
    elif axis.scale == Scale.ORDER:
        drawn.set_major_locator(ticker.MaxNLocator(integer=True))
    elif axis.scale == Scale.PERCENT:
        (axes.axhline if which == "y" else axes.axvline)(0, color=_INK["muted"], linewidth=0.8, zorder=1)
    elif axis.scale == Scale.FROM_ZERO and min(values, default=0) >= 0:
        axes.set(**{f"{which}lim": (0, 1.06 * max(drawn.get_data_interval()) or 1)})


def _name_ticks(drawn: DrawnAxis, axis: Axis, letters: int) -> None:
    names = axis.names[:: math.ceil(len(axis.names) / (letters // 4))]
    places = [float(date2num(_moment(at))) if axis.scale == Scale.TIME else at for at, _ in names]
    labels = [_fitted(name, 24) for _, name in names]
    slanted = len(labels) * (max(map(len, labels)) + 2) > letters
    end = "right" if axis.scale == Scale.NAMES else "left"
    slant: dict[str, Any] = {"rotation": 35, "ha": end, "rotation_mode": "anchor"} if slanted else {}
    drawn.set_ticks(places, labels, **slant)


def _pen(look: Look) -> dict[str, Any]:
    colour = _ink(look.colour)
    dashes = (
        _DASHES[look.dash] if look.dash < len(_DASHES) else (6, 2, *(1, 2) * (look.dash - len(_DASHES) + 1))
    )
    return {
        "color": colour,
        "linewidth": 1.5,
        "linestyle": "" if look.bare else (0, dashes),
        "marker": _MARKERS[look.marker % len(_MARKERS)],
        "markersize": 4.5,
        "markerfacecolor": "white" if look.dash % 2 else colour,
    }


def _ink(colour: str | float) -> str:
    return _INK.get(colour, _INK["muted"]) if isinstance(colour, str) else to_hex(_RAMP(float(colour)))


def _moment(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


def _tick(value: float, scale: Scale, largest: float) -> str:
    if scale == Scale.PERCENT:
        return f"{round(value, 9):+g}%".replace("-", "−") if round(value, 9) else "0%"
    compact = max(largest, abs(value)) >= 10_000 and 1000 <= abs(value) < 1e15
    power = int(math.log10(abs(value)) // 3) if compact else 0
    return f"{value / 1000**power:,.6g}{' kMBT'[power]}".strip().replace("-", "−")


def _fitted(text: str, letters: int) -> str:
    """Cut from the middle, since long names tend to differ at one of their ends."""
    half = max(letters, 9) // 2
    return text if len(text) <= 2 * half + 1 else f"{text[:half]}…{text[-half:]}"
