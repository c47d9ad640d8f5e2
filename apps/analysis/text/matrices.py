"""What a matrix shows, in plain words."""

from apps.analysis.answers.matrix import Matrix, MatrixColumn
from apps.analysis.text.wording import counted, percent
from apps.stats.samples import Rule
from apps.stats.verdicts import Verdict


def ratio_change(ratio: float | None) -> str:
    """0.723 as "−27.7%"."""
    return percent(None if ratio is None else 100 * (ratio - 1))


def matrix_sentence(matrix: Matrix) -> str:
    """How the last column stands against the baseline, and which step lost most."""
    others = [
        (place, column)
        for place, column in enumerate(matrix.columns)
        if column.value != matrix.baseline and column.ratio is not None
    ]
    if not others:
        return ""
    place, last = others[-1]
    verdicts = [row.cells[place].verdict for row in matrix.rows]
    worse, better = verdicts.count(Verdict.REGRESSION), verdicts.count(Verdict.IMPROVEMENT)
    sentence = (
        f"From {matrix.baseline} to {last.value}, {matrix.metric} changes by {ratio_change(last.ratio)} "
        f"over {counted(last.cells, 'row')}"
        + (
            f", with {counted(worse, 'regression')} and {counted(better, 'improvement')}."
            if matrix.better
            else "."
        )
    )
    if len(matrix.columns) > 2 and (step := _worst_step(matrix)):
        sentence += f" The step that lost most is the one to {step.value}: {ratio_change(step.step_ratio)}."
    return sentence


def _worst_step(matrix: Matrix) -> MatrixColumn | None:
    def loss(column: MatrixColumn) -> float:
        return 0 if column.step_ratio is None else Rule(matrix.better or "").worse * (column.step_ratio - 1)

    return max(
        (column for column in matrix.columns if column.losses and loss(column) > 0), key=loss, default=None
    )
