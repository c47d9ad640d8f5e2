"""Creating a project, and changing its settings and those of its metrics."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from apps.alerts.models import Alert
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.settings_forms import GeneralForm, MetricForm, NewProjectForm, RenameForm
from apps.dashboard.visitors import site_admin_page
from apps.inputs.errors import InputError
from apps.judging import edits
from apps.judging.alerts_at_risk import at_risk_from_metric, at_risk_from_project
from apps.projects.access import Access
from apps.projects.creation import create_project
from apps.results.tag_values import tags_in_use
from apps.worker.dispatch import wake_analysis

METRIC_ROWS = 100


@site_admin_page
def new_project(request: HttpRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        name, body = form.cleaned_data["name"], form.body
        try:
            return redirect(create_project(name, description=body.description, public=body.public))
        except ValidationError as error:
            form.add_error("name", error)
    return render(request, "dashboard/settings/new_project.html", {"form": form})


@project_page(Access.ADMIN)
def general(request: ProjectRequest) -> HttpResponse:
    if not request.POST:
        return _general_page(request)
    form = GeneralForm(request.POST, initial=model_to_dict(request.project))
    if not form.is_valid():
        return _general_page(request, form=form)
    if at_risk := _unconfirmed(request, at_risk_from_project(request.project, form.body)):
        return _general_page(request, form=form, at_risk=at_risk)
    tracks = edits.change_project(request.project, form.body)
    return _done(request, "The settings are saved.", tracks, "pages:settings")


@require_POST
@project_page(Access.ADMIN)
def rename_tag_value(request: ProjectRequest) -> HttpResponse:
    form = RenameForm(tags_in_use(request.project), request.POST)
    if form.is_valid():
        try:
            tracks = edits.rename_tag_value(request.project, form.body)
            return _done(request, "The value is renamed.", tracks, "pages:settings")
        except InputError as error:
            form.add_error(None, str(error))
    return _general_page(request, rename_form=form)


@require_POST
@project_page(Access.ADMIN)
def delete_project(request: ProjectRequest) -> HttpResponse:
    slug = request.project.slug
    if request.POST.get("confirm", "").strip() != slug:
        messages.error(request, f"Nothing was deleted. To delete the project, type its name: {slug}")
        return redirect("pages:settings", slug)
    edits.delete_project(request.project)
    messages.success(request, f"{slug} is deleted.")
    return redirect("/")


@project_page(Access.ADMIN)
def metric_list(request: ProjectRequest) -> HttpResponse:
    page = Paginator(request.project.metrics.order_by("name"), METRIC_ROWS).get_page(request.GET.get("page"))
    return render(request, "dashboard/settings/metrics.html", {"page": page})


@project_page(Access.ADMIN)
def metric_page(request: ProjectRequest, id: int) -> HttpResponse:
    metric = get_object_or_404(request.project.metrics, id=id)
    form = MetricForm(request.POST or None, initial=model_to_dict(metric))
    at_risk = _unconfirmed(request, at_risk_from_metric(metric, form.body)) if form.is_valid() else []
    if form.is_valid() and not at_risk:
        tracks = edits.change_metric(metric, form.body)
        return _done(request, f"The settings of {metric.name} are saved.", tracks, "pages:metrics")
    context = {"metric": metric, "form": form, "at_risk": at_risk}
    return render(request, "dashboard/settings/metric.html", context)


def _unconfirmed(request: ProjectRequest, at_risk: list[Alert]) -> list[Alert]:
    """All of these alerts, unless the form's page had named every one."""
    named = set(request.POST.get("at_risk", "").split())
    return [] if named.issuperset(str(alert.id) for alert in at_risk) else at_risk


def _general_page(request: ProjectRequest, **posted: Any) -> HttpResponse:
    tags = tags_in_use(request.project)
    context = {
        "form": GeneralForm(initial=model_to_dict(request.project)),
        "rename_form": RenameForm(tags, None) if tags else None,
    }
    return render(request, "dashboard/settings/general.html", context | posted)


def _done(request: ProjectRequest, news: str, tracks: set[int], page: str) -> HttpResponse:
    wake_analysis(tracks)
    messages.success(request, f"{news} The runs are being judged again." if tracks else news)
    return redirect(page, request.project.slug)


urlpatterns = [
    path("projects/new/", new_project, name="new-project"),
    route("settings/", general, "settings"),
    route("settings/rename/", rename_tag_value, "rename-tag-value"),
    route("settings/delete/", delete_project, "delete-project"),
    route("settings/metrics/", metric_list, "metrics"),
    route("settings/metrics/<id:id>/", metric_page, "metric"),
]
