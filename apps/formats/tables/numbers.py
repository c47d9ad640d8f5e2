"""Numbers with a decimal point or comma, thousands separators, a spread and a unit."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

from apps.formats.tables.grid import Stored
from apps.formats.tables.units import unit_named
from apps.inputs.errors import DoubtError, InputError

Decimal = Literal["point", "comma"]

# No number is longer, even with its spread and unit.
MAX_CHARS = 100
DASHES = frozenset(("", "-", "--", "---", "–", "—", "−"))
# With how R and SQL write an empty cell.
EMPTY = DASHES | {"NA", "NULL", "null", r"\N"}

_DIGITS = r"[+-]?(?:[.,]?\d(?:[\d.,]|[ '’](?=\d))*(?:e[+-]?\d+)?|nan|inf(?:inity)?)"
_CELL = re.compile(
    rf"(?P<value>{_DIGITS}) ?(?P<unit>[a-zμ][a-zμ/]*)??"
    rf"(?: ?\(?(?:±|\+/?-) ?(?P<spread>{_DIGITS}) ?(?P<spread_unit>%|[a-zμ][a-zμ/]*)?\)?)?",
    re.IGNORECASE | re.ASCII,
)
# As in `9100 (-6.6%)`, it is worked out from another cell.
_COMPARED = re.compile(r"(?<=[\w.]) ?\((?:[-+]? ?\d[\d.,]* ?[%x×]|baseline)\)$")
# `1m2.5s` and `1:02.5`, as `time` prints them. With no fraction, the second could be a time of day.
_MINUTES = re.compile(r"(\d{1,4})(?:m ?([0-5]?\d)(\.\d+)? ?s|:([0-5]\d)(\.\d+))")
# Thousands come in threes, or in India in twos before the last three.
_SHAPE = r"[+-]?(?:\d*|[1-9]\d{0,2}(?:[G '’]\d{3})+|[1-9]\d?(?:G\d\d)+G\d{3})(?:D\d*)?(?:e[+-]?\d+)?"
_SHAPES: dict[Decimal, re.Pattern[str]] = {
    "point": re.compile(_SHAPE.replace("G", ",").replace("D", r"\."), re.IGNORECASE),
    "comma": re.compile(_SHAPE.replace("G", r"\.").replace("D", ","), re.IGNORECASE),
}
_BARE = {
    decimal: re.compile(rf"[0-9]{{1,30}}+{fraction}").fullmatch
    for decimal, fraction in ((None, ""), ("point", r"(?:\.[0-9]{1,30}+)?"), ("comma", "(?:,[0-9]{1,30}+)?"))
}
_FAILURE = re.compile(
    r"n/a|#[a-z/0]+[!?]?|err(or)?(:\d+)?|fail(ed)?|crash(ed)?|timeout|oom|dnf", re.IGNORECASE
)
_PLAIN = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}


class Quantity(NamedTuple):
    """A cell taken apart. Its digits are still text, since what they mean depends on the other cells."""

    value: str
    unit: str = ""
    spread: str = ""
    spread_unit: str = ""


def plain_number(cell: str, decimal: Decimal | None) -> float | None:
    """Most cells are bare digits, and are read faster without being taken apart."""
    if isinstance(cell, Stored) or _BARE[decimal](cell):
        return float(cell.replace(",", "."))
    return None


def split(cell: str) -> Quantity | None:
    if len(cell) > MAX_CHARS:
        return None
    if isinstance(cell, Stored):
        return Quantity(cell)
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").removeprefix("'")
    if time := _MINUTES.fullmatch(text):
        return Quantity(
            Stored(f"{int(time[1]) * 60 + int(time[2] or time[4])}{time[3] or time[5] or ''}"), "s"
        )
    found = _CELL.fullmatch(_COMPARED.sub("", text))
    return Quantity(*found.groups("")) if found else None


def is_number(cell: str) -> bool:
    """`7333±30` is one; `4 GB` and `10.2.11` are text."""
    quantity = split(cell)
    return quantity is not None and not quantity.unit and bool(_readings(quantity.value))


def is_figure(cell: str) -> bool:
    """A number, perhaps with a unit of time or size."""
    return is_number(cell) or bool((quantity := split(cell)) and unit_named(quantity.unit))


def is_failure(cell: str) -> bool:
    """What stands where a number could not be had."""
    return bool(_FAILURE.fullmatch(cell))


def estimate(cell: str) -> float | None:
    """A cell's number, whatever its unit and with a point where the decimal mark is in doubt. For guesses."""
    quantity = split(cell)
    if quantity is None or not (readings := _readings(quantity.value)):
        return None
    number = next(iter(readings.values()))
    return number if math.isfinite(number) else None


def evident_decimal(cells: Iterable[str]) -> Decimal | None:
    """The decimal mark of the first number that can be read in only one way."""
    for cell in cells:
        if ("," in cell or "." in cell) and not isinstance(cell, Stored) and (quantity := split(cell)):
            for digits in (quantity.value, quantity.spread):
                if len(readings := _readings(digits)) == 1:
                    return next(iter(readings))
    return None


def read_number(digits: str, decimal: Decimal | None, *, doubt_points: bool = False) -> float:
    """With no decimal mark known, `1.234` is as programs write it, unless there is cause for doubt."""
    if isinstance(digits, Stored) or digits.isdecimal():
        return float(digits)
    readings = _readings(digits)
    if not readings:
        raise InputError("is not a number")
    if decimal and decimal not in readings:
        raise InputError(f"is not a number with a decimal {decimal}")
    if decimal is None and len(set(map(str, readings.values()))) > 1 and ("," in digits or doubt_points):
        raise DoubtError(
            f"is {readings['point']:g} with a decimal point, and {readings['comma']:g} with a decimal comma. "
            "Send decimal=point or decimal=comma",
            {"decimal": "comma" if doubt_points else "point"},
        )
    return readings[decimal] if decimal else next(iter(readings.values()))


def _readings(digits: str) -> dict[Decimal, float]:
    if digits.lstrip("+-").isalpha():
        return dict.fromkeys(_SHAPES, float(digits))
    return {
        decimal: float(digits.translate(_PLAIN[decimal]))
        for decimal, shape in _SHAPES.items()
        if digits and shape.fullmatch(digits)
    }
