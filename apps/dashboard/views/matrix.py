"""The release matrix's page. It takes the query of the API's `matrix`."""

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from apps.analysis.answers.matrix import Matrix
from apps.analysis.inventory import Inventory
from apps.analysis.matrix.building import UnknownBaselineError, measured_series, release_matrix
from apps.analysis.matrix.lanes import varying_tags
from apps.analysis.metric_order import by_interest
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.charts.picks import unpacking_picks
from apps.dashboard.downloads import csv_download
from apps.dashboard.filters import tag_filters
from apps.dashboard.matrix_table import MatrixPageQuery, MatrixTable
from apps.inputs.errors import InputError
from apps.inputs.notices import Notice


@project_page()
@unpacking_picks
def page(request: ProjectRequest) -> HttpResponse:
    query = MatrixPageQuery.read(request.GET)
    inventory = Inventory.of(request.project, query.study)
    try:
        matrix = release_matrix(inventory, query)
    except UnknownBaselineError:
        # The form sends the old baseline along with a new tag or filter.
        rest = request.GET.copy()
        del rest["baseline"]
        return redirect(f"{request.path}?{rest.urlencode()}")
    except InputError as error:
        # The controls stay, since they are the remedy.
        matrix = Matrix(warnings=[Notice("refused", str(error))])
    spans = inventory.configurations({})
    measured = measured_series(spans, inventory.series(None, None)).values()
    filters = tag_filters([span.tags for span in spans], query.tag)
    context = {
        "query": query,
        "table": MatrixTable(matrix, query),
        "matrix": matrix,
        "warnings": matrix.warnings,
        "measured": bool(spans),
        "tag_names": varying_tags(spans),
        "values": [column.value for column in matrix.columns],
        "metrics": by_interest(key.metric for key in measured),
        "workloads": sorted({key.workload for key in measured}),
        "filters": [each for each in filters if each.label != matrix.by or each.label in query.tag],
    }
    return render(request, "studies/matrix.html", context)


@project_page(takes_token=True)
def as_csv(request: ProjectRequest) -> StreamingHttpResponse:
    query = MatrixPageQuery.read(request.GET)
    matrix = release_matrix(Inventory.of(request.project, query.study), query)
    return csv_download(request, "matrix", MatrixTable(matrix, query).csv_rows())


urlpatterns = [route("matrix/", page, "matrix"), route("matrix/csv/", as_csv, "matrix-csv")]
