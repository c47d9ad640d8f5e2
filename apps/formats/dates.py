"""Dates and times as people and programs write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from dateutil import parser, tz

from apps.inputs.errors import InputError, quote

DateOrder = Literal["dmy", "mdy"]

# A time outside these is a slip of the keyboard or an unset clock.
YEARS = range(1971, 2200)
# No spelling of a time is longer, and dateutil is slow on long text.
MAX_CHARS = 80
MONTHS = 12

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]| ) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_UNIX_TIME = re.compile(r"(?P<seconds>\d{9,10}(\.\d+)?)|\d{13}")
# dateutil reads GMT+2 as POSIX does, two hours behind. People mean ahead.
_ZONE_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)")
# A query string turns the plus of an offset into a space.
_LOST_PLUS = re.compile(r"(?<=\d\d:\d\d:\d\d)(\.\d+)? (?=\d\d:\d\d$|[01]\d[034][05]$)")
# Hours ahead of UTC. Names that several zones share (CST, IST, BST) are left out.
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def read_time(text: str, date_order: DateOrder | None = None) -> datetime:
    """The time in UTC. One without an offset is taken to be in UTC."""
    text = text.strip()
    try:
        time = _parse(text, date_order)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        raise InputError(f"{quote(text)} is not a date. Write it like 2018-01-31T09:00:00Z") from None
    if time.year not in YEARS:
        raise InputError(f"{quote(text)} is in the year {time.year}, which cannot be right")
    return time


def evident_order(texts: Iterable[str]) -> DateOrder | None:
    """The order of day and month, if any of these dates can be read in only one way."""
    for text in texts:
        if (date := _YEAR_LAST.search(text[:MAX_CHARS])) and (order := _own_order(date)):
            return order
    return None


def _parse(text: str, order: DateOrder | None) -> datetime:
    if len(text) > MAX_CHARS:
        raise ValueError(text)
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1 if unix["seconds"] else 1000), UTC)
    if text.isdigit() and len(text) < len("20180131"):
        raise ValueError(text)
    text = _LOST_PLUS.sub(r"\1+", _ZONE_BEFORE_OFFSET.sub("", text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_spelling(_YEAR_LAST.sub(lambda date: _year_first(date, order), text, count=1))


def _parse_spelling(text: str) -> datetime:
    # dateutil fills in what is missing from its default, so a whole date is one that no default moves.
    one, other = (
        parser.parse(text, default=default, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    )
    year_first = re.match(r"\d{4}\D(\d\d?)\D", text)
    if one != other or (year_first and int(year_first[1]) != one.month):
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if offset is None and name and name not in _ZONES:
        raise InputError(f"the time zone {quote(name)} is unknown or ambiguous. Give an offset like +02:00")
    return tz.tzoffset(None, timedelta(hours=_ZONES.get(name or "", 0)) if offset is None else offset)


def _own_order(date: re.Match[str]) -> DateOrder | None:
    if int(date[1]) > MONTHS:
        return "dmy"
    return "mdy" if int(date[3]) > MONTHS else None


def _year_first(date: re.Match[str], order: DateOrder | None) -> str:
    first, separator, second, year = date.groups()
    # No country writes the month first with dots.
    order = order or _own_order(date) or ("dmy" if separator == "." or int(first) == int(second) else None)
    if order is None:
        raise InputError(
            f"{quote(date[0])} may have the day or the month first. Send date_order=dmy or date_order=mdy"
        )
    day, month = (first, second) if order == "dmy" else (second, first)
    if int(month) > MONTHS:
        raise InputError(f"{quote(date[0])} is not a date in the order {order}")
    return f"{year if len(year) == 4 else '20' + year}-{month:0>2}-{day:0>2}"
