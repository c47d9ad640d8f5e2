"""Numbers, changes and times, written the same way on every page."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.template import Library
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from apps.analysis.answers.pair import MetricSummary, Pair, WorstPoint
from apps.analysis.metric_order import by_interest
from apps.analysis.text import wording

register = Library()
register.filter(wording.counted)

ABSENT = "–"
# After this, a date says more than an age.
RECENT = timedelta(days=14)
# As many figures as fit on one line of a headline.
MAX_LEADING_METRICS = 3


@register.filter
def number(value: float | None) -> str:
    return ABSENT if value is None else wording.number(value)


@register.filter
def change(percent: float | None) -> str:
    return ABSENT if percent is None else wording.percent(percent)


@register.filter
def interval(bounds: Sequence[float] | None) -> str:
    return wording.interval(bounds) if bounds else ABSENT


@register.filter
def place(point: WorstPoint) -> str:
    return wording.place(point.workload, point.metric, point.concurrency)


@register.filter
def leading_metrics(pair: Pair) -> list[MetricSummary]:
    """The metric that lost most, then those that a report would lead with."""
    summaries = {each.metric: each for each in pair.summary if each.change_pct is not None}
    names = sorted(by_interest(summaries), key=lambda name: not (pair.worst and pair.worst.metric == name))
    return [summaries[name] for name in names[:MAX_LEADING_METRICS]]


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
