"""A matrix as the page, a study and a report lay it out."""

import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile
from typing import Literal

from django.core.paginator import Page, Paginator
from django.utils.http import urlencode

from apps.analysis.answers.matrix import Matrix, MatrixCell, MatrixColumn, MatrixGroup, MatrixMean, MatrixRow
from apps.analysis.compare.selection import selecting
from apps.analysis.matrix.building import MatrixQuery
from apps.analysis.text import markdown
from apps.analysis.text.matrices import ratio_change
from apps.analysis.text.wording import at_level, change_list, interval, number, tag_list, verdict_name
from apps.dashboard.charts.picks import family
from apps.inputs.validation import Id
from apps.stats.samples import Rule
from apps.stats.verdicts import Verdict

# They keep a page within 500 kB.
CELLS_A_PAGE = 1200
# The ratios, or their inverses, at which a cell's shade deepens.
SHADE_STEPS = (1.02, 1.05, 1.11, 1.25, 1.5)
NO_VALUE = "–"
_SIGNS: dict[str | None, str] = {Verdict.REGRESSION: "▼", Verdict.IMPROVEMENT: "▲"}


class MatrixPageQuery(MatrixQuery):
    # What a cell shows: its ratio to the baseline column, its ratio to the column before, or its value.
    view: Literal["ratio", "step", "value"] = "ratio"
    page: Id = 1


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    # Its classes in frontend/src/styles/matrix.css.
    look: str = ""
    sign: str = ""
    detail: str = ""
    # The query of the comparison behind it.
    comparison: str = ""


@dataclass(frozen=True)
class Line:
    label: str
    remark: str
    cells: list[Cell]
    loss: str = ""


@dataclass(frozen=True)
class Heading:
    column: MatrixColumn
    label: str
    also_changed: str


@dataclass(frozen=True)
class MatrixTable:
    matrix: Matrix
    query: MatrixPageQuery

    @cached_property
    def prefix(self) -> str:
        """The words that every value starts with, such as "MySQL". They are said once."""
        words = [column.value.split(" ")[:-1] for column in self.matrix.columns]
        same = takewhile(lambda nth: len(set(nth)) == 1, zip(*words, strict=False))
        return " ".join(nth[0] for nth in same)

    @cached_property
    def headings(self) -> list[Heading]:
        return [Heading(c, self._short(c.value), change_list(c.also_changed)) for c in self.matrix.columns]

    @cached_property
    def page(self) -> "Page[MatrixRow]":
        rows = CELLS_A_PAGE // max(len(self.matrix.columns), 1)
        return Paginator(self.matrix.rows, rows).get_page(self.query.page)

    @cached_property
    def overall(self) -> Line:
        return self._means("All", len(self.matrix.rows), list(self.matrix.columns))

    @cached_property
    def sections(self) -> list[tuple[Line | None, list[Line]]]:
        """The page's rows, each group's under its means."""
        groups = {(group.name, *group.tags.values()): group for group in self.matrix.groups}
        return [
            (self._group(groups[key]) if len(groups) > 1 else None, list(map(self._line, rows)))
            for key, rows in groupby(self.page, lambda row: (row.group, *row.tags.values()))
        ]

    @property
    def has_losses(self) -> bool:
        return any(column.losses for column in self.matrix.columns)

    @cached_property
    def has_loss_column(self) -> bool:
        return self.has_losses or any(line.loss for _, lines in self.sections for line in lines)

    @property
    def has_gaps(self) -> bool:
        return any(0 < column.cells < self._most_cells for column in self.matrix.columns)

    @property
    def caption(self) -> str:
        matrix = self.matrix
        shown = {
            "ratio": f"relative to {matrix.baseline}",
            "step": "relative to the column before",
            "value": f"shaded against {matrix.baseline}",
        }[self.query.view]
        unit = f" ({matrix.unit})" if matrix.unit and self.query.view == "value" else ""
        return f"{matrix.metric}{unit}, {shown}" + (f" · {matrix.better} is better" if matrix.better else "")

    @property
    def markdown(self) -> str:
        lines = [self.overall, *(line for head, rows in self.sections for line in (head, *rows) if line)]
        header = [self.caption, *(column.value for column in self.matrix.columns), "largest loss"]
        rows = (
            [f"{line.label} {line.remark}", *(f"{cell.sign} {cell.text}" for cell in line.cells), line.loss]
            for line in lines
        )
        return f"{markdown.escape(self.matrix.sentence)}\n\n{markdown.table(header, rows)}\n".lstrip()

    def csv_rows(self) -> Iterator[list[object]]:
        """Every row, on whatever page, with the numbers of the view."""
        matrix = self.matrix
        tags = list(matrix.rows[0].tags) if matrix.rows else []
        yield [
            *(f"tag.{name}" for name in tags),
            "workload",
            "concurrency",
            *(c.value for c in matrix.columns),
        ]
        field = {"ratio": "ratio", "step": "step_ratio", "value": "value"}[self.query.view]
        for row in matrix.rows:
            yield [*row.tags.values(), row.workload, row.concurrency, *(getattr(c, field) for c in row.cells)]

    @cached_property
    def _most_cells(self) -> int:
        return max(column.cells for column in self.matrix.columns)

    def _short(self, value: str) -> str:
        return value.removeprefix(self.prefix).strip()

    def _group(self, group: MatrixGroup) -> Line:
        tags = tag_list({name: value or None for name, value in group.tags.items()}) if group.tags else ""
        return self._means(" · ".join(filter(None, (tags, group.name))), group.rows, group.cells)

    def _means(self, label: str, rows: int, means: list[MatrixMean]) -> Line:
        most = max(mean.cells for mean in means)
        cells = []
        for mean in means:
            ratio = mean.step_ratio if self.query.view == "step" else mean.ratio
            text = _ratio_text(ratio) + ("*" if 0 < mean.cells < most else "")
            detail = f"{ratio_change(mean.ratio)} against the baseline, over {mean.cells} of {rows} rows"
            if mean.step_ratio is not None:
                detail += f"\n{ratio_change(mean.step_ratio)} at this step"
            cells.append(Cell(NO_VALUE) if ratio is None else Cell(text, self._look(ratio), detail=detail))
        return Line(label, f"geometric mean of {rows:,}", cells)

    def _line(self, row: MatrixRow) -> Line:
        cells = [self._cell(row, *pair) for pair in zip(row.cells, self.matrix.columns, strict=True)]
        return Line(row.workload, at_level(row.concurrency).strip(), cells, self._loss(row))

    def _loss(self, row: MatrixRow) -> str:
        if row.losses:
            worst, more = row.losses[0], len(row.losses) - 1
            size = "from zero" if worst.ratio is None else ratio_change(worst.ratio)
            return f"{size} at {self._short(worst.new)}" + (f", {more} more" if more else "")
        last = next((cell for cell in reversed(row.cells) if cell.value is not None), None)
        return "gradual" if last and last.verdict == Verdict.REGRESSION else ""

    def _cell(self, row: MatrixRow, cell: MatrixCell, column: MatrixColumn) -> Cell:
        if cell.value is None:
            return Cell(NO_VALUE, detail="not measured")
        old, ratio, verdict = (
            (cell.step_from, cell.step_ratio, cell.step_verdict)
            if self.query.view == "step"
            else (self.matrix.baseline, cell.ratio, cell.verdict)
        )
        return Cell(
            text=number(cell.value) if self.query.view == "value" else _ratio_text(ratio),
            look=self._look(ratio) + (" fell" if cell.step_verdict == Verdict.REGRESSION else ""),
            sign=_SIGNS.get(verdict, ""),
            detail=self._detail(cell.value, cell, column),
            comparison=self._comparison(row, old, column.value)
            if verdict and old and old != column.value
            else "",
        )

    def _detail(self, value: float, cell: MatrixCell, column: MatrixColumn) -> str:
        lines = [f"{column.value}: {number(value)} {self.matrix.unit}".strip()]
        if cell.verdict and column.value != self.matrix.baseline:
            judged = f"{interval(cell.interval_pct)}, {verdict_name(cell.verdict)}"
            lines.append(f"{ratio_change(cell.ratio)} against {self.matrix.baseline} ({judged})")
        if cell.step_verdict and cell.step_from != self.matrix.baseline:
            judged = verdict_name(cell.step_verdict)
            lines.append(f"{ratio_change(cell.step_ratio)} against {cell.step_from} ({judged})")
        return "\n".join(lines)

    def _look(self, ratio: float | None) -> str:
        if ratio is None or not (shade := bisect(SHADE_STEPS, max(ratio, 1 / ratio) if ratio else math.inf)):
            return ""
        loss = Rule(self.matrix.better or "").worse * (ratio - 1)
        return f"{'worse' if loss > 0 else 'better' if loss < 0 else 'moved'} depth-{shade}"

    def _comparison(self, row: MatrixRow, old: str, new: str) -> str:
        query, by = self.query, self.matrix.by or ""
        sides = family("baseline", selecting({by: old})) | family("candidate", selecting({by: new}))
        place = {"workload": row.workload, "metric": self.matrix.metric or ""}
        pooled = query.model_dump(include={"study", "last"}, exclude_defaults=True)
        return urlencode(sides | family("tag", query.tag | row.tags) | place | pooled)


def _ratio_text(ratio: float | None) -> str:
    return NO_VALUE if ratio is None else f"{ratio:.2f}" if 0.01 <= ratio < 100 else f"{ratio:.3g}"
