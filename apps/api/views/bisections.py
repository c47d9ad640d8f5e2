"""Bisections. Their runs come as uploads with the field `bisection`."""

from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from apps.alerts.bisection import progress
from apps.alerts.bisection.reads import BisectionAnswer, describe
from apps.alerts.bisection.starting import Commit, NewBisection, start
from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, page_of_rows
from apps.api.schema import operation
from apps.inputs.validation import Id, Input
from apps.projects.access import Access


class BisectionQuery(PageQuery):
    alert: Id | None = None


class Skip(Input):
    commit: Commit


class BisectionsView(ProjectView):
    needs = {"POST": Access.UPLOAD}

    @operation("list_bisections", {200: Page[BisectionAnswer]}, query=BisectionQuery)
    def get(self, request: Request) -> Response:
        """Bisections, newest first."""
        query = BisectionQuery.read(request.query_params)
        found = self.project.bisections.filter(**query.model_dump(include={"alert"}, exclude_none=True))
        return Response(page_of_rows(request, query, found, lambda one: describe(one, self.origin)))

    @operation("start_bisection", {201: BisectionAnswer}, body=NewBisection)
    def post(self, request: Request) -> Response:
        """Start looking for the commit that caused a loss. `next` is the one to measure first."""
        return Response(
            describe(start(self.project, read_body(request, NewBisection)), self.origin), status=201
        )


class BisectionView(ProjectView):
    @operation("get_bisection", {200: BisectionAnswer})
    def get(self, request: Request, id: int) -> Response:
        """The commit to measure next, or the answer."""
        bisection = get_object_or_404(self.project.bisections, id=id)
        return Response(describe(progress.up_to_date(bisection), self.origin))


class SkipView(ProjectView):
    needs = {"POST": Access.UPLOAD}

    @operation("skip_commit", {200: BisectionAnswer}, body=Skip)
    def post(self, request: Request, id: int) -> Response:
        """Say that a commit cannot be measured, as when it does not build."""
        bisection = get_object_or_404(self.project.bisections.only("id"), id=id)
        return Response(describe(progress.skip(bisection.id, read_body(request, Skip).commit), self.origin))


urlpatterns = [
    *route("bisections/", BisectionsView, "bisections"),
    *route("bisections/<id:id>/", BisectionView, "bisection"),
    *route("bisections/<id:id>/skip/", SkipView, "skip-commit"),
]
