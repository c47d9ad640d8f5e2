"""A chart, as the browser gets it. frontend/src/charts/model.ts mirrors `Plot` and its parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from apps.analysis.answers.sweep import Sweep
from apps.analysis.text import markdown
from apps.dashboard.charts.addresses import Address
from apps.inputs.notices import Notice

# On one page. It fills rows of two, three or four.
MAX_CHARTS = 48
# Of one kind, under a chart that stands outside its page. More would not be read.
MAX_REMARKS = 5
# A page of such tables is slow to load unless they stay folded.
LARGE_TABLE_CELLS = 200
# More do not fit a laptop's screen.
WIDE_TABLE_COLUMNS = 12
# The design token of a verdict's colour. Any other verdict is drawn muted.
_VERDICT_COLOURS = {"regression": "bad", "improvement": "good"}


@dataclass(frozen=True)
class Look:
    label: str
    # A design token, or a place from 0 to 1 on the ramp that serves when the palette has too few colours.
    colour: str | float
    # Which pattern and which shape: 0 is a solid line and a circle.
    dash: int = 0
    marker: int = 0
    # Whether its legend shows the marker alone.
    bare: bool = False


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    # The lines of its tooltip. A point without a value is not a measurement, and has no tooltip.
    place: str = ""
    value: str = ""
    detail: str = ""
    run: int | None = None
    # Half the length of its error bar.
    error: float | None = None


class Stroke(StrEnum):
    LINE = "line"
    TRACE = "trace"  # Thin, for many points.
    CURVE = "curve"  # No markers.
    DOTS = "dots"  # No line.
    MARKS = "marks"  # Large markers on top of another line.


@dataclass(frozen=True)
class Line:
    look: Look
    points: list[Point]
    stroke: Stroke = Stroke.LINE


class Scale(StrEnum):
    LINEAR = "linear"
    FROM_ZERO = "from_zero"
    PERCENT = "percent"
    LOG = "log"
    LOG2 = "log2"
    TIME = "time"  # Milliseconds since 1970.
    ORDER = "order"  # Whole numbers from 1.
    NAMES = "names"  # The axis' names, evenly spaced.
    BARS = "bars"  # Each line is a bar of its one point.


@dataclass(frozen=True)
class Axis:
    title: str
    scale: Scale
    # Places on it that have a name, such as a version.
    names: Sequence[tuple[float, str]] = ()
    # The least and the greatest value that it holds, whatever its own lines need.
    reach: tuple[float, float] | None = None

    @classmethod
    def of(cls, title: str, scale: Scale, values: Iterable[float]) -> "Axis":
        """An axis of that scale, unless it is a logarithmic one that would lose some of the values."""
        if scale in (Scale.LOG, Scale.LOG2) and any(value <= 0 for value in values):
            return cls(f"{title} (linear: not all are above 0)", Scale.FROM_ZERO)
        return cls(title, scale)


@dataclass(frozen=True)
class Band:
    """A level, and the noise around it, over a stretch of the x axis."""

    start: float
    end: float
    level: float
    low: float
    high: float


@dataclass(frozen=True)
class Callout:
    """A labelled vertical line: an arrow from one value to another, or else of the chart's full height."""

    x: float
    # Its first word stands for it where there is no room for more.
    label: str
    colour: str
    span: tuple[float, float] | None = None
    # Where the shade ends, of one that marks a stretch.
    until: float | None = None


@dataclass(frozen=True)
class Plot:
    title: str
    subtitle: str
    x: Axis
    y: Axis
    lines: list[Line]
    # What the lines' labels, colours and dashes stand for.
    key: str = ""
    # The tags that all the lines share, for when the chart stands outside its page.
    about: str = ""
    bands: Sequence[Band] = ()
    callouts: Sequence[Callout] = ()
    verdict: str = ""
    # Findings and warnings, for when the chart stands outside the page that tells them.
    remarks: Sequence[str] = ()

    @property
    def looks(self) -> list[Look]:
        """The lines that need a legend: a bar bears its own name."""
        return [] if self.x.scale == Scale.BARS else by_colour(line.look for line in self.lines)


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its heading."""

    header: list[str]
    rows: list[list[str]]
    note: str = ""

    @property
    def is_large(self) -> bool:
        return len(self.header) * len(self.rows) > LARGE_TABLE_CELLS

    @property
    def is_wide(self) -> bool:
        return len(self.header) > WIDE_TABLE_COLUMNS

    @property
    def markdown(self) -> str:
        return markdown.table(self.header, self.rows)

    def without_empty_columns(self) -> "Table":
        kept = [at for at in range(len(self.header)) if any(row[at] for row in self.rows)]
        header, *rows = ([row[at] for at in kept] for row in (self.header, *self.rows))
        return Table(header, rows, self.note)


@dataclass(frozen=True)
class ZoomStep:
    # The key that takes it, and its button's text and name.
    key: str
    text: str
    label: str
    # What it changes in the address. None where it would change nothing.
    changes: Mapping[str, str | None] | None


# The columns that a view works out, such as `change_pct`, by run and concurrency.
Derived = Mapping[tuple[int, int | None], Mapping[str, object]]


@dataclass(frozen=True)
class Figure:
    """A plot, the same in a table for screen readers and reports, and the values behind it."""

    plot: Plot
    table: Table
    # The parameters that turn its page's address into its own.
    name: Mapping[str, str | None] = field(default_factory=dict)
    sweeps: Sequence[Sweep] = ()
    derived: Derived = field(default_factory=dict)
    zoom: Sequence[ZoomStep] = ()
    # Shows this figure alone. `Sheet.at` sets it.
    address: Address = field(default_factory=Address)


@dataclass(frozen=True)
class Sheet:
    """The figures of a page."""

    figures: list[Figure]
    # The values behind the whole page, where it tells more than its figures do.
    sweeps: Sequence[Sweep] = ()
    # How many figures belong in one row, if any do.
    columns: int | None = None

    @property
    def looks(self) -> list[Look]:
        return by_colour(look for figure in self.figures for look in figure.plot.looks)

    def warned(self, warnings: Iterable[Notice]) -> "Sheet":
        """With its page's warnings on every figure, for when that leaves the page."""
        messages = [warning.message for warning in warnings][:MAX_REMARKS]

        def told(plot: Plot) -> Plot:
            return replace(plot, remarks=list(dict.fromkeys([*plot.remarks, *messages])))

        return replace(self, figures=[replace(figure, plot=told(figure.plot)) for figure in self.figures])

    def at(self, address: Address) -> "Sheet":
        """The figures that the page's address picks, each with its own address."""
        picked = address.picked.items()
        figures = [
            replace(figure, address=address.changed(figure.name))
            for figure in self.figures
            if picked <= figure.name.items()
        ]
        return replace(self, figures=figures, sweeps=() if picked else self.sweeps)


def by_colour(looks: Iterable[Look]) -> list[Look]:
    """Each once, with those of one colour together."""
    of_colour: dict[str | float, dict[Look, None]] = {}
    for look in looks:
        of_colour.setdefault(look.colour, {})[look] = None
    return [look for same in of_colour.values() for look in same]


def verdict_colour(verdict: str) -> str:
    return _VERDICT_COLOURS.get(verdict, "muted")


def with_unit(metric: str, unit: str) -> str:
    return f"{metric} ({unit})" if unit else metric


def which_way(better: str | None) -> str:
    return f"{better} is better" if better else ""


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
