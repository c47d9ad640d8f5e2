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
SHADE_STEPS = (1.02, 1.05, 1.1, 1.18, 1.3, 1.5, 2)
# Columns whose labels have this many letters in all fit a laptop's screen. A cell is as wide as six.
FITTING_LETTERS, CELL_LETTERS = 90, 6
LONG_NAME_LETTERS = 28
NO_VALUE = "–"
_SIGNS_KEY = "▼ marks a regression, and ▲ an improvement."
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
    # Its largest step for the worse, and whether that is judged a regression.
    loss: str = ""
    loss_is_real: bool = False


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
        return self.has_steps and any(column.losses for column in self.matrix.columns)

    @property
    def has_steps(self) -> bool:
        """With two columns, the one step says no more than the ratio does."""
        return len(self.matrix.columns) > 2 and bool(self.matrix.better)

    @property
    def shape(self) -> str:
        """Its classes in frontend/src/styles/matrix.css."""
        fits = sum(max(len(heading.label), CELL_LETTERS) for heading in self.headings) <= FITTING_LETTERS
        long = any(len(row.workload) > LONG_NAME_LETTERS for row in self.page)
        return " fits" * fits + " long-names" * long

    @property
    def notes(self) -> list[str]:
        """What its marks stand for."""
        gaps = any(cell.text.endswith("*") for line in self._means_shown for cell in line.cells)
        return [
            *(["* Some rows lack this column, so its mean is of fewer."] if gaps else []),
            *(f"† At {one.label}, also {one.also_changed}." for one in self.headings if one.also_changed),
        ]

    @property
    def remarks(self) -> list[str]:
        """What its own page would say around it."""
        rows = (
            f"Rows {self.page.start_index()}–{self.page.end_index()} of {len(self.matrix.rows):,} are shown."
        )
        warnings = [warning.message for warning in self.matrix.warnings if warning.code != "confounded"]
        return [*warnings, rows] if self.page.has_other_pages() else warnings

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
        header = [
            self.caption,
            *(one.column.value + "†" * bool(one.also_changed) for one in self.headings),
            "largest loss",
        ]
        rows = (
            [
                f"{line.label} ({line.remark})" if line.remark else line.label,
                *(f"{cell.sign} {cell.text}" for cell in line.cells),
                line.loss,
            ]
            for line in lines
        )
        notes = (f"- {markdown.escape(note)}" for note in (_SIGNS_KEY, *self.notes, *self.remarks))
        blocks = (markdown.escape(self.matrix.sentence), markdown.table(header, rows), "\n".join(notes))
        return "\n\n".join(filter(None, blocks)) + "\n"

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

    @property
    def _means_shown(self) -> list[Line]:
        return [self.overall, *(means for means, _ in self.sections if means)]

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
        return Line(
            label,
            f"geometric mean of {rows:,}{' ratios' * (self.query.view == 'value')}",
            cells,
            self._largest_step([mean.step_ratio for mean in means]),
        )

    def _line(self, row: MatrixRow) -> Line:
        cells = [self._cell(row, *pair) for pair in zip(row.cells, self.matrix.columns, strict=True)]
        level = at_level(row.concurrency).strip()
        under_its_name = level and row.group == row.workload and len(self.matrix.groups) > 1
        names = (level.removeprefix("at "), "") if under_its_name else (row.workload, level)
        return Line(*names, cells, self._loss(row), bool(row.losses))

    def _loss(self, row: MatrixRow) -> str:
        if row.losses:
            worst, more = row.losses[0], len(row.losses) - 1
            size = "from zero" if worst.ratio is None else ratio_change(worst.ratio)
            return f"{size} at {self._short(worst.new)}" + (f", {more} more" if more else "")
        return self._largest_step([cell.step_ratio for cell in row.cells])

    def _largest_step(self, ratios: list[float | None]) -> str:
        steps = [
            (ratio, heading)
            for ratio, heading in zip(ratios, self.headings, strict=True)
            if ratio is not None
        ]
        ratio, heading = max(steps, key=lambda step: self._worsening(step[0]), default=(1, self.headings[0]))
        return (
            f"{ratio_change(ratio)} at {heading.label}"
            if self._worsening(ratio) >= SHADE_STEPS[0] - 1
            else ""
        )

    def _worsening(self, ratio: float) -> float:
        return Rule(self.matrix.better or "").worse * (ratio - 1)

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
            look=self._look(ratio)
            + (" fell" if self.has_steps and cell.step_verdict == Verdict.REGRESSION else ""),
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
        loss = self._worsening(ratio)
        return f"{'worse' if loss > 0 else 'better' if loss < 0 else 'moved'} depth-{shade}"

    def _comparison(self, row: MatrixRow, old: str, new: str) -> str:
        query, by = self.query, self.matrix.by or ""
        sides = family("baseline", selecting({by: old})) | family("candidate", selecting({by: new}))
        place = {"workload": row.workload, "metric": self.matrix.metric or ""}
        pooled = query.model_dump(include={"study", "last"}, exclude_defaults=True)
        return urlencode(sides | family("tag", query.tag | row.tags) | place | pooled)


def _ratio_text(ratio: float | None) -> str:
    return NO_VALUE if ratio is None else f"{ratio:.2f}" if 0.01 <= ratio < 100 else f"{ratio:.3g}"
