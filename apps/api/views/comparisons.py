"""Sweeps, comparisons, histories and effects."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from django.http import HttpResponse
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.answers.effect import EffectList
from apps.analysis.answers.history import History
from apps.analysis.answers.pair import PairList
from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.comparing import compare
from apps.analysis.compare.settling import Rounds, rounds_of
from apps.analysis.compare.sweeps import page_of_sweeps
from apps.analysis.effects.tag_effects import effects
from apps.analysis.history.series import history
from apps.analysis.queries import CompareQuery, HistoryQuery, PooledQuery
from apps.analysis.text.markdown import MEDIA_TYPE, comparison_markdown
from apps.api.base import ProjectView, route
from apps.api.paging import Page, PageQuery, next_url
from apps.api.schema import operation


class SweepListQuery(PooledQuery, PageQuery):
    pass


class FormattedCompareQuery(CompareQuery):
    format: Annotated[Literal["json", "markdown"], Field(description="The form of the answer.")] = "json"


class SweepsView(ProjectView):
    @operation("list_sweeps", {200: Page[Sweep]}, query=SweepListQuery)
    def get(self, request: Request) -> Response:
        """Each workload's metric over concurrency, newest configuration first, pooled as in a comparison."""
        query = SweepListQuery.read(request.query_params)
        sweeps, cursor = page_of_sweeps(self.project, query, query.limit, query.cursor)
        return Response(Page(sweeps, next_url(request, cursor) if cursor else None))


class CompareView(ProjectView):
    @operation("compare", {200: PairList, (200, MEDIA_TYPE): str}, query=FormattedCompareQuery)
    def get(self, request: Request) -> Response | HttpResponse:
        """Pair each candidate configuration with the baseline that differs from it least, and judge it."""
        query = FormattedCompareQuery.read(request.query_params)
        comparison = compare(self.project, query)
        if query.format == "markdown":
            return HttpResponse(comparison_markdown(comparison), f"{MEDIA_TYPE}; charset=utf-8")
        return Response(comparison)


@dataclass(frozen=True)
class RoundsAnswer(Rounds):
    # The comparison's page.
    url: str


class RoundsView(ProjectView):
    @operation("rounds", {200: RoundsAnswer}, query=CompareQuery)
    def get(self, request: Request) -> Response:
        """A study's last round, and whether the comparison of its rounds is settled for one metric."""
        found = rounds_of(self.project, CompareQuery.read(request.query_params))
        page = f"{self.origin}{self.project.get_absolute_url()}compare/?{request.query_params.urlencode()}"
        return Response(RoundsAnswer(**vars(found), url=page))


class HistoryView(ProjectView):
    @operation("history", {200: History}, query=HistoryQuery)
    def get(self, request: Request) -> Response:
        """One series over time with its change points, for the matching configuration that ran last."""
        found = history(self.project, HistoryQuery.read(request.query_params))
        return Response(replace(found, next=next_url(request, found.older) if found.older else None))


class EffectsView(ProjectView):
    @operation("effects", {200: EffectList}, query=PooledQuery)
    def get(self, request: Request) -> Response:
        """Each tag's effect, from the configurations that differ in that tag alone."""
        return Response(effects(self.project, PooledQuery.read(request.query_params)))


urlpatterns = [
    *route("sweeps/", SweepsView, "sweeps"),
    *route("compare/", CompareView, "compare"),
    *route("rounds/", RoundsView, "rounds"),
    *route("history/", HistoryView, "history"),
    *route("effects/", EffectsView, "effects"),
]
