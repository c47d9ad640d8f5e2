"""The release matrix."""

from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.answers.matrix import Matrix
from apps.analysis.inventory import Inventory
from apps.analysis.matrix.building import MatrixQuery, release_matrix
from apps.api.base import ProjectView, route
from apps.api.schema import operation


class MatrixView(ProjectView):
    @operation("matrix", {200: Matrix}, query=MatrixQuery)
    def get(self, request: Request) -> Response:
        """Workloads down and a tag's values across, each against a baseline column and the one before it."""
        query = MatrixQuery.read(request.query_params)
        return Response(release_matrix(Inventory.of(self.project, query.study), query))


urlpatterns = route("matrix/", MatrixView, "matrix")
