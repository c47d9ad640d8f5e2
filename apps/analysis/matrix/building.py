"""From a query to its matrix."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

from pydantic import AfterValidator, Field

from apps.analysis.answers.matrix import Matrix, MatrixCell, MatrixColumn, MatrixGroup, MatrixLoss, MatrixRow
from apps.analysis.compare.causes import real_changes
from apps.analysis.compare.pools import Pooler
from apps.analysis.inventory import Inventory, unmatched
from apps.analysis.matrix.cells import lane_cells, mean_of
from apps.analysis.matrix.groups import EXAMPLE, Grouping, grouped, read_groups
from apps.analysis.matrix.lanes import Lane, lanes_of, varying_tags
from apps.analysis.metric_order import by_interest
from apps.analysis.queries import PooledQuery
from apps.analysis.text.matrices import matrix_sentence
from apps.analysis.text.wording import counted, listed
from apps.detection.order import Segment
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.inputs.validation import Text
from apps.inputs.versions import version_key
from apps.results.models import Layout
from apps.results.queries import stored_tag_name, stored_tag_value
from apps.results.spans import Span
from apps.results.tags import Changed
from apps.results.values import unpack
from apps.stats.samples import Rule, SeriesKey
from apps.stats.verdicts import Verdict

# A tag with more values, such as a nightly build's number, shows its last ones.
MAX_COLUMNS = 100
# These bound the work of one request, which judges each configuration twice.
MAX_CONFIGURATIONS = 600
MAX_CELLS = 100_000


class UnknownBaselineError(InputError):
    """The chosen baseline is none of the columns."""


class MatrixQuery(PooledQuery):
    by: Annotated[Text, AfterValidator(stored_tag_name)] | None = Field(
        None, description="The tag whose values are the columns. By default the one with the most values."
    )
    baseline: Text | None = Field(
        None, description="The value to set the others against. By default the first."
    )
    grouping: Grouping = Grouping.AUTO
    groups: Text = Field("", description=f"In place of `grouping`: `{EXAMPLE}`.")


def release_matrix(inventory: Inventory, query: MatrixQuery) -> Matrix:
    named_groups = read_groups(query.groups)
    spans = inventory.configurations(query.tag)
    every = measured_series(spans, inventory.series(None, None))
    measured = {id_: key for id_, key in every.items() if query.selects(key)}
    if not measured:
        asked = query.tag | {"workload": query.workload, "metric": query.metric}
        return Matrix(warnings=[unmatched("result", asked)])
    metric = inventory.metrics[by_interest(key.metric for key in measured.values())[0]]
    series = {id_: key for id_, key in measured.items() if key.metric == metric.name}
    spans = inventory.holding(query.tag, series)
    by = query.by or next(iter(varying_tags(spans)), None)
    if by is None:
        return Matrix(warnings=[Notice("no_columns", "A matrix needs a tag with two values or more.")])
    values = sorted({span.tags[by] for span in spans if by in span.tags}, key=version_key)
    if not values:
        return Matrix(warnings=[Notice("no_match", f"No result has the tag {quote(by)}.")])
    baseline, columns = _columns(by, values, query.baseline)
    shown = [span for span in spans if span.tags.get(by) in columns]
    lanes = lanes_of(shown, by, inventory.project.moving_tags)
    cells = _cells(Pooler(inventory, every, query.last), set(series.values()), lanes, columns, baseline)
    rule = inventory.rules[metric.name]
    groups = [
        [_row(key, lane, name, of_lane[key], columns, rule) for key in keys]
        for lane, of_lane in zip(lanes, cells, strict=True)
        for name, keys in grouped(of_lane, query.grouping, named_groups).items()
        if keys
    ]
    rows = [row for group in groups for row in group]
    also_changed = _also_changed(lanes, by)
    matrix = Matrix(
        by=by,
        metric=metric.name,
        unit=metric.unit,
        better=metric.better or None,
        baseline=baseline,
        tags={n: v for n, v in shown[0].tags.items() if all(span.tags.get(n) == v for span in shown)},
        columns=[
            MatrixColumn(**vars(mean_of(cells)), value=value, also_changed=also_changed.get(value, {}))
            for value, cells in zip(columns, _by_column(rows), strict=True)
        ],
        groups=[
            MatrixGroup(group[0].group, group[0].tags, len(group), list(map(mean_of, _by_column(group))))
            for group in groups
        ],
        rows=rows,
    )
    warnings = _warnings(matrix, len(values), sum(by not in span.tags for span in spans))
    return replace(matrix, sentence=matrix_sentence(matrix), warnings=list(warnings))


def measured_series(spans: Sequence[Span], series: Mapping[int, SeriesKey]) -> dict[int, SeriesKey]:
    """Those of some series that any of the configurations holds."""
    layouts = Layout.objects.filter(configuration__in=[span.id for span in spans])
    distinct = {bytes(packed) for packed in layouts.values_list("series_ids", flat=True)}
    return {id_: series[id_] for packed in distinct for id_ in unpack(packed).tolist() if id_ in series}


def _columns(by: str, values: list[str], asked: str | None) -> tuple[str, list[str]]:
    """The baseline, and the values to show."""
    baseline = str(stored_tag_value(by, asked)) if asked else values[-MAX_COLUMNS:][0]
    if baseline not in values:
        raise UnknownBaselineError(
            f"baseline: {by} is never {quote(baseline)} here; it is {listed(map(quote, values))}"
        )
    last = values[-MAX_COLUMNS:]
    return baseline, last if baseline in last else [baseline, *last[1:]]


def _cells(
    pooler: Pooler, shown: set[SeriesKey], lanes: Sequence[Lane], columns: Sequence[str], baseline: str
) -> list[dict[SeriesKey, list[MatrixCell]]]:
    """Every series is judged, as in a comparison, so that choosing some changes no verdict."""
    spans = [span for lane in lanes for span in lane.spans.values()]
    if len(spans) > MAX_CONFIGURATIONS or len(lanes) * len(shown) * len(columns) > MAX_CELLS:
        raise InputError(
            f"A matrix holds at most {MAX_CONFIGURATIONS} configurations and {MAX_CELLS:,} cells. "
            "Narrow it by a tag or a workload."
        )
    pools = (
        pool for batch in pooler.batches(spans) for pool in pooler.on_main([Segment(s.id) for s in batch])
    )
    return [
        lane_cells(
            {value: next(pools) for value in lane.spans}, shown, columns, baseline, pooler.inventory.rules
        )
        for lane in lanes
    ]


def _row(
    key: SeriesKey, lane: Lane, group: str, cells: list[MatrixCell], columns: Sequence[str], rule: Rule
) -> MatrixRow:
    losses = [
        MatrixLoss(cell.step_from, column, cell.step_ratio)
        for column, cell in zip(columns, cells, strict=True)
        if cell.step_from and cell.step_verdict == Verdict.REGRESSION
    ]
    # A loss with no ratio is a rise from zero, which is as large as any.
    losses.sort(key=lambda loss: (loss.ratio is not None, -rule.worse * (loss.ratio or 0)))
    return MatrixRow(key.workload, key.concurrency, lane.tags, group, cells, losses)


def _by_column(rows: Sequence[MatrixRow]) -> list[tuple[MatrixCell, ...]]:
    return list(zip(*(row.cells for row in rows), strict=True))


def _also_changed(lanes: Sequence[Lane], by: str) -> dict[str, Changed]:
    found: dict[str, Changed] = {}
    for lane in lanes:
        for old, new in pairwise(lane.spans.values()):
            changes = real_changes(old.tags, new.tags)
            found.setdefault(new.tags[by], {}).update({n: v for n, v in changes.items() if n != by})
    return found


def _warnings(matrix: Matrix, values: int, untagged: int) -> Iterator[Notice]:
    if steps := [column for column in matrix.columns if column.also_changed]:
        names = listed(dict.fromkeys(name for column in steps for name in column.also_changed))
        places = listed(column.value for column in steps)
        yield Notice(
            "confounded", f"At {places}, {names} changed along with {matrix.by}, and may be the cause."
        )
    if apart := sum(all(cell.ratio is None for cell in row.cells) for row in matrix.rows):
        message = (
            f"{matrix.baseline} has no value above zero for {counted(apart, 'row')}, left out of the means."
        )
        yield Notice("no_ratio", message)
    if untagged:
        yield Notice("untagged", f"Left out for want of {matrix.by}: {counted(untagged, 'configuration')}.")
    if values > len(matrix.columns):
        yield Notice(
            "too_many_columns", f"Only {MAX_COLUMNS} of the {values:,} values of {matrix.by} are shown."
        )
