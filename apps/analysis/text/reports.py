"""The parts of a written comparison, in plain text. The gate prints them, and Markdown dresses them."""

from apps.analysis.answers.pair import MetricSummary, Pair, PairWorkload
from apps.analysis.text.sentences import extreme_point, worst_first
from apps.analysis.text.settings import other_facts, settings_among, with_settings
from apps.analysis.text.wording import (
    MAX_LISTED,
    UNKNOWN,
    at_level,
    change_list,
    interval,
    number,
    percent,
    place,
    verdict_name,
)

# A report is for reading; the run's page and the JSON hold the rest.
MAX_ROWS = 50
MAX_REMARKS_OF_A_KIND = 5

_HEADER = ["Workload", "Metric", "Change", "95% interval", "Verdict", "Largest change"]


def summary_lines(pair: Pair) -> list[str]:
    """A line for each metric that has several points, and a percentage."""
    sized = [metric for metric in pair.summary if metric.points > 1 and metric.change_pct is not None]
    return list(map(_summary_line, sized[:MAX_ROWS]))


def remarks(pair: Pair) -> list[str]:
    """What a reader should know before believing the verdict, or blaming a tag."""
    lines = [pair.next_run.sentence] if pair.next_run else []
    # The sentence names the first few.
    if len(with_settings(pair.changed, pair.facts_changed)) > MAX_LISTED and (
        settings := settings_among(pair.facts_changed)
    ):
        lines.append(f"These settings changed: {change_list(settings, MAX_ROWS)}.")
    if facts := other_facts(pair.facts_changed):
        lines.append(f"The host changed although no tag says so: {change_list(facts)}.")
    shapes = [
        f"The scalability fit of {place(w.workload, w.metric)} says: {w.scalability}."
        for w in worst_first(pair.workloads)
        if w.scalability
    ]
    lines += shapes[:MAX_REMARKS_OF_A_KIND]
    lines += [warning.message for warning in pair.warnings]
    if pair.size > MAX_ROWS:
        lines.append(f"The table shows the worst {MAX_ROWS} of {pair.size:,} rows.")
    return lines


def workload_table(pair: Pair) -> list[list[str]]:
    """The header, then the workloads, worst first."""
    return [_HEADER, *map(_row, worst_first(pair.workloads)[:MAX_ROWS])]


def pair_text(pair: Pair) -> str:
    """For a terminal or a CI log."""
    rows = workload_table(pair)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] if pair.workloads else []
    blocks = [[pair.sentence], aligned, [*summary_lines(pair), *remarks(pair)]]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _summary_line(metric: MetricSummary) -> str:
    change = f"{percent(metric.change_pct)} overall ({interval(metric.interval_pct)})"
    worse = (
        f", and is worse at {metric.points_worse:,} of {metric.points:,} points"
        if metric.points_worse
        else ""
    )
    return f"{metric.metric} changed by {change}{worse}."


def _row(workload: PairWorkload) -> list[str]:
    point = extreme_point(workload)
    values = f"{number(point.baseline)} → {number(point.candidate)}"
    if len(workload.points) > 1:
        values = f"{percent(point.change_pct)}{at_level(point.concurrency)} ({values})"
    change = percent(workload.change_pct)
    spread = UNKNOWN if workload.change_pct is None else interval(workload.interval_pct)
    return [workload.workload, workload.metric, change, spread, verdict_name(workload.verdict), values]
