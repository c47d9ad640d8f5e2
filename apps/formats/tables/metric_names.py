"""A metric from its name, with the unit and the direction that a row or a field gives it."""

from apps.formats.metrics import Better, MetricSpec, spec_of
from apps.formats.tables.headers import Metric, metric_named, snake, split_unit
from apps.formats.tables.units import unit_named, unit_of
from apps.inputs.errors import InputError, quote

# As in `17.1k`. Beside a time or a size they could be a unit, and `m` always could.
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6}


def name_metric(name: str, unit: str, better: str) -> Metric:
    """`p95` in `µs` is latency_p95_ms. Given a direction too, a name stays as it is."""
    if not name:
        raise InputError("the metric has no name")
    if (better := better.lower()) and better not in list(Better):
        raise InputError(f"better is higher or lower, not {quote(better)}")
    metric = metric_named(name)
    if metric and unit and (known := spec_of(metric.name)):
        metric = Metric(metric.name, 1 if unit == known.unit else scale_from(unit, metric))
    elif not metric and not better and (with_unit := unit and metric_named(f"{name} ({unit})")):
        metric = with_unit
    metric = metric or Metric(name)
    spec = MetricSpec("" if spec_of(metric.name) else unit, Better(better) if better else None)
    return metric._replace(stated=spec)


def scale_from(unit: str, metric: Metric) -> float:
    """From a unit that is written beside a number to that of the metric."""
    if (
        not unit
        or unit == metric.stated.unit
        or (metric_named(unit) or Metric(snake(unit))).name == metric.name
    ):
        return metric.scale
    written, wanted = unit_named(unit), unit_of(metric.name) or unit_named(metric.stated.unit)
    if unit in _MULTIPLES and not wanted:
        return _MULTIPLES[unit] * metric.scale
    if not written or not wanted or written.quantity != wanted.quantity:
        raise InputError(f"is not a number in the right unit: {quote(metric.name)} is not in {quote(unit)}")
    return written.size / wanted.size


def header_unit(header: str, name: str) -> str:
    """The unit in a header, which its cells keep when their metric is given another name."""
    # `Min` and `Setup B` have none.
    in_name = None if snake(header).split("_")[-1] in ("min", "b", "h") else unit_of(snake(header))
    written = split_unit(header.lower())[1] or in_name
    metric = metric_named(name)
    wanted = unit_of(metric.name) if metric else written
    return written.text if written and wanted and written.quantity == wanted.quantity else ""
