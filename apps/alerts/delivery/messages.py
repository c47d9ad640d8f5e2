"""What a message says. It stands alone, and is as short for a thousand series as for one."""

import secrets
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils import timezone
from pydantic_core import to_jsonable_python

from apps.alerts import reads
from apps.alerts.delivery.channels.base import RUN_JUDGED, TEST, Message
from apps.alerts.delivery.channels.escaping import one_line
from apps.alerts.models import Action, Alert, AlertKind, Channel
from apps.analysis.answers.pair import Pair, PairWorkload
from apps.analysis.text.sentences import extreme_point, overall_size, worst_first
from apps.analysis.text.settings import other_facts, with_settings
from apps.analysis.text.wording import (
    change_list,
    interval,
    listed,
    number,
    percent,
    place,
    short_commit,
    tag_list,
)
from apps.projects.models import Project
from apps.projects.origin import site_origin
from apps.results.models import Run
from apps.stats.verdicts import Verdict

# With these a whole message fits Slack's 4,000 characters, whatever the tags hold.
TITLE_CHARS = 250
LINE_CHARS = 400
_HEADED = (Action.CONFIRMED, Action.FIXED, Action.WITHDRAWN, Action.ACCEPTED, Action.DISMISSED)


def about_alert(alert: Alert, event: Action, why: str = "") -> Message:
    """`why` is the reason for withdrawing it, or the note of whoever accepted or dismissed it."""
    title = _title((event if event in _HEADED else alert.kind).capitalize(), alert)
    data = to_jsonable_python(reads.describe(alert, site_origin()), by_alias=True, inf_nan_mode="null")
    lines = (
        _silence_lines(alert, event, why)
        if alert.kind == AlertKind.SILENCE
        else _regression_lines(alert, event, why)
    )
    return _message(alert.project, f"alert.{event}", title, lines, alert.get_absolute_url(), data)


def about_bisection(alert: Alert, summary: str, bisection: object) -> Message:
    data = to_jsonable_python(
        {**vars(reads.describe(alert, site_origin())), "bisection": bisection}, inf_nan_mode="null"
    )
    title = _title("Bisected", alert)
    return _message(alert.project, "alert.bisected", title, [summary], alert.get_absolute_url(), data)


def about_run(run: Run, channel: Channel) -> Message:
    """Only names the commit: what to say of it is worked out when it is sent, from all its runs."""
    title = f"Results of commit {short_commit(run.commit)}"
    data = {"commit": run.commit, "tags": channel.tags}
    return _message(run.project, RUN_JUDGED, title, [], run.get_absolute_url(), data)


def about_test(channel: Channel) -> Message:
    project, line = channel.project, "This channel works. Alerts will arrive here."
    data = {"project": project.slug, "channel": channel.id}
    return _message(project, TEST, "Test message from Benchsite", [line], project.get_absolute_url(), data)


def _title(news: str, alert: Alert) -> str:
    return f"{news} on branch {alert.branch}: {alert.title}" if alert.branch else f"{news}: {alert.title}"


def _message(
    project: Project, kind: str, title: str, lines: Iterable[str], path: str, data: dict[str, Any]
) -> Message:
    return Message(
        id=f"msg_{secrets.token_hex(16)}",
        type=kind,
        timestamp=timezone.now(),
        project=project.slug,
        title=one_line(f"[{project.slug}] {title}", TITLE_CHARS),
        lines=[one_line(line, LINE_CHARS) for line in lines],
        url=site_origin() + path,
        data=data,
    )


def _silence_lines(alert: Alert, event: Action, why: str) -> Iterator[str]:
    if event == Action.OPENED and alert.stopped:
        yield f"Their last run started at {alert.run.started_at:%Y-%m-%d %H:%M} UTC. Do they fail?"
    elif event == Action.OPENED:
        yield f"The last run started at {alert.run.started_at:%Y-%m-%d %H:%M} UTC. Is its job still running?"
    elif event != Action.FIXED:
        yield why or f"It was {event}."
    else:
        yield f"{'These results' if alert.stopped else 'Runs'} are arriving again."
    yield f"Track: {tag_list(alert.track.tags)}."


def _regression_lines(alert: Alert, event: Action, why: str) -> Iterator[str]:
    pair = reads.pair_of(alert)
    if event == Action.FIXED:
        yield "Later runs are back at the old level. This was the loss:"
    elif event == Action.WITHDRAWN and alert.recovered_by_id:
        yield "Later runs are at the old level, so it was a one-off. This was reported:"
    elif event == Action.WITHDRAWN:
        yield f"{why} This was reported:"
    elif event in (Action.ACCEPTED, Action.DISMISSED):
        meaning = (
            "The loss stays, and is the new baseline" if event == Action.ACCEPTED else "It was a false alarm"
        )
        yield f"{meaning}{why and f': {why}'.rstrip('.')}. This was reported:"
    if pair:
        yield from _loss(pair)
        yield from reads.basis_of(alert).sentences(worst_first(pair.workloads))
        yield _cause(pair)
    if event in (Action.OPENED, Action.CONFIRMED):
        sure = "confirmed by later runs" if alert.confirmed else "not yet confirmed by a later run"
        yield f"Severity {alert.severity}; {sure}."
        if pair and pair.next_run:
            yield pair.next_run.sentence
    yield f"Configuration: {tag_list(alert.configuration.tags)}."


def _loss(pair: Pair) -> Iterator[str]:
    regressed = [one for one in worst_first(pair.workloads) if one.verdict == Verdict.REGRESSION]
    yield from map(_worst, regressed[:1])
    rest = sorted(regressed[1:], key=overall_size, reverse=True)
    if others := [f"{place(one.workload, one.metric)} {percent(one.change_pct)}" for one in rest]:
        yield f"Also worse: {listed(others)}."


def _worst(workload: PairWorkload) -> str:
    point = extreme_point(workload)
    values = f"{number(point.baseline)} → {number(point.candidate)}"
    if workload.change_pct is None:
        return f"{place(workload.workload, workload.metric, point.concurrency)}: {values}."
    spread = f"95% interval {interval(workload.interval_pct)}" if workload.interval_pct else interval(None)
    whole = f"{place(workload.workload, workload.metric)}: {percent(workload.change_pct)} ({spread})"
    if point.concurrency is None:
        return f"{whole}, {values}."
    return f"{whole}, worst at concurrency {point.concurrency}: {values} ({percent(point.change_pct)})."


def _cause(pair: Pair) -> str:
    changed = with_settings(pair.changed, pair.facts_changed) | other_facts(pair.facts_changed)
    old, new = (short_commit(side.commit) or None for side in (pair.baseline, pair.candidate))
    commit = change_list({"commit": (old, new)}) if old != new else ""
    causes = "; ".join(filter(None, (change_list(changed), commit)))
    return f"Changed: {causes}." if causes else "No change of tags, host or commit is recorded."
