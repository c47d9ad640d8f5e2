"""Pinned baselines."""

from dataclasses import dataclass
from datetime import datetime

from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.models import Pin
from apps.analysis.pins import pins_of
from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, page_of_rows
from apps.api.schema import operation
from apps.inputs.errors import InputError
from apps.inputs.validation import Id, Input, Prose
from apps.judging import pins
from apps.projects.access import Access
from apps.results.tags import ordered
from apps.worker.dispatch import wake_analysis


class NewBaseline(Input):
    run: Id
    note: Prose = ""


@dataclass(frozen=True)
class PinnedBaseline:
    id: int
    run: int
    tags: dict[str, str]
    author: str
    note: str
    created_at: datetime


def _shown(pin: Pin) -> PinnedBaseline:
    tags = ordered(pin.run.configuration.tags)
    return PinnedBaseline(pin.id, pin.run_id, tags, pin.author, pin.note, pin.created_at)


class BaselinesView(ProjectView):
    needs = {"POST": Access.EDIT}

    @operation("list_baselines", {200: Page[PinnedBaseline]}, query=PageQuery)
    def get(self, request: Request) -> Response:
        """The pinned baselines, newest first. A pin that a newer one has replaced is not listed."""
        return Response(
            page_of_rows(request, PageQuery.read(request.query_params), pins_of(self.project), _shown)
        )

    @operation("pin_baseline", {201: PinnedBaseline}, body=NewBaseline)
    def post(self, request: Request) -> Response:
        """Pin each series' latest value up to a run as the baseline of its track, for uploads from now on."""
        body = read_body(request, NewBaseline)
        run = self.project.runs.filter(id=body.run).first()
        if run is None:
            raise InputError(f"run: there is no run {body.run} in {self.project.slug}.")
        return Response(_shown(pins.pin(run, self.actor, body.note)), status=201)


class BaselineView(ProjectView):
    needs = {"DELETE": Access.EDIT}

    @operation("unpin_baseline", {204: None})
    def delete(self, request: Request, baseline_id: int) -> Response:
        """Unpin a baseline. The runs that were judged against it are judged again."""
        pin = get_object_or_404(pins_of(self.project), id=baseline_id)
        wake_analysis(pins.unpin(pin))
        return Response(status=204)


urlpatterns = [
    *route("baselines/", BaselinesView, "baselines"),
    *route("baselines/<id:baseline_id>/", BaselineView, "baseline"),
]
