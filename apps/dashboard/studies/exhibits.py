"""What a chart's address in a study stands for now."""

from dataclasses import dataclass

from django.core.exceptions import TooManyFieldsSent
from django.http import Http404, QueryDict

from apps.analysis.inventory import Inventory
from apps.analysis.matrix.building import release_matrix
from apps.dashboard.charts.model import Sheet
from apps.dashboard.matrix_table import MatrixPageQuery, MatrixTable
from apps.dashboard.studies.text import ChartLine
from apps.dashboard.views.charts import sheet_at
from apps.inputs.errors import InputError
from apps.projects.models import Project

_NOTHING = "No results match it."


@dataclass(frozen=True)
class Exhibit:
    """Charts, or a matrix, or the reason why there are none."""

    line: ChartLine
    sheet: Sheet | None = None
    table: MatrixTable | None = None
    problem: str = ""

    @property
    def is_one_chart(self) -> bool:
        return self.sheet is not None and len(self.sheet.figures) == 1


def exhibit(project: Project, line: ChartLine) -> Exhibit:
    page, _, query = line.address.partition("?")
    try:
        if page != "matrix/":
            sheet = sheet_at(project, project.get_absolute_url() + line.address)
            return Exhibit(line, sheet) if sheet.figures else Exhibit(line, problem=_NOTHING)
        asked = MatrixPageQuery.read(QueryDict(query))
        matrix = release_matrix(Inventory.of(project, asked.study), asked)
    except (InputError, Http404) as error:
        return Exhibit(line, problem=str(error))
    except TooManyFieldsSent:
        return Exhibit(line, problem="Its address has too many parameters.")
    if not matrix.rows:
        return Exhibit(line, problem=" ".join(warning.message for warning in matrix.warnings) or _NOTHING)
    return Exhibit(line, table=MatrixTable(matrix, asked))
