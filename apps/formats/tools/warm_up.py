"""Takes a result's rates from its progress reports, leaving out a warm-up."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from apps.formats.steadiness import is_rate, reports_after
from apps.formats.tools.figures import Figure, Figures, mean_of
from apps.formats.tools.results import Progress, Result
from apps.inputs.errors import InputError

_MEAN_LATENCY = "latency_avg_ms"


class WarmUpError(InputError):
    """Unlike a failed run, this refuses the whole upload: the rest would be stored without a point."""


def after_warm_up(result: Result, repeats: Sequence[Progress], warmup_s: float) -> Result:
    """The message of its error finishes the sentence "The run …"."""
    if not any(is_rate(metric) for repeat in repeats for metric in repeat.metrics):
        raise WarmUpError("has no progress lines; have the tool print them, or leave warmup_s out")
    measured = [_figures(result.figures, repeat, warmup_s) for repeat in repeats]
    figures = dict(result.figures)
    for metric, whole in result.figures.items():
        if whole and (values := [one[metric] for one in measured if metric in one]):
            figures[metric] = replace(mean_of(values), step=whole.step)
    return replace(result, figures=figures)


def _figures(whole: Figures, progress: Progress, warmup_s: float) -> dict[str, float]:
    reports = {
        name: reports_after(warmup_s, progress.seconds, cells) for name, cells in progress.metrics.items()
    }
    rates = {name: found.mean for name, found in reports.items() if found and is_rate(name)}
    if not rates:
        raise WarmUpError(
            f"has no progress line after {warmup_s:g} s; its last is at {progress.seconds[-1]:g} s"
        )
    figures = dict(rates)
    for metric, found in whole.items():
        if found and is_rate(metric) and metric not in rates:
            figures |= _in_proportion(metric, found, rates, whole)
    # A report's mean latency is that of its operations.
    if latency := reports.get(_MEAN_LATENCY):
        rate = reports[next(iter(rates))]
        work = dict(zip(rate.ends, rate.values * rate.seconds, strict=True))
        if any(weights := [work.get(end, 0) for end in latency.ends]):
            figures[_MEAN_LATENCY] = fmean(latency.values, weights)
    return figures


def _in_proportion(metric: str, found: Figure, rates: dict[str, float], whole: Figures) -> dict[str, float]:
    """A rate that the reports lack moves with one that they have: IOPS with MiB/s, qps with tps."""
    way = metric.partition("_")[0]
    for name in sorted(rates, key=lambda name: not name.startswith(f"{way}_")):
        if (known := whole.get(name)) and known.value:
            return {metric: found.value * rates[name] / known.value}
    return {}
