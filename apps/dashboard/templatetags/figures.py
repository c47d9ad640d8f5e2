"""Numbers, changes and times, written the same way on every page."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.template import Library
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

register = Library()

ABSENT = "–"
# More digits than this are below any benchmark's noise.
SIGNIFICANT_DIGITS = 4
# Outside this range a number is easier to read with an exponent.
PLAIN_RANGE = (1e-4, 1e15)
# After this, a date says more than an age.
RECENT = timedelta(days=14)


@register.filter
def number(value: float | None) -> str:
    """96,140 or 1.235: all whole digits, and decimals up to the significant ones."""
    if value is None or not math.isfinite(value):
        return ABSENT
    if not PLAIN_RANGE[0] <= abs(value) < PLAIN_RANGE[1]:
        return f"{value:.{SIGNIFICANT_DIGITS}g}".replace("-", "−")
    decimals = max(0, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").removesuffix(".") if decimals else text


@register.filter
def change(percent: float | None, decimals: int = 1) -> str:
    if percent is None or not math.isfinite(percent):
        return ABSENT
    sign = "" if round(percent, decimals) == 0 else "+" if percent > 0 else "−"
    return f"{sign}{abs(percent):,.{decimals}f}%"


@register.filter
def interval(bounds: Sequence[float] | None) -> str:
    return f"{change(bounds[0])} to {change(bounds[1])}" if bounds else ABSENT


@register.filter
def when(moment: datetime | None) -> str:
    return _time(moment, _exact(moment)) if moment else ABSENT


@register.filter
def ago(moment: datetime | None) -> str:
    """The age of a recent time, else its date. The exact time shows on hover."""
    if not moment:
        return ABSENT
    age = timezone.now() - moment
    if abs(age) < timedelta(minutes=1):
        return _time(moment, "just now")
    if timedelta(0) < age < RECENT:
        return _time(moment, f"{timesince(moment, depth=1)} ago")
    return _time(moment, moment.astimezone(UTC).date().isoformat())


def _exact(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _time(moment: datetime, text: str) -> str:
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), _exact(moment), text)
