"""The list of studies, a study's page, its editor and its reports, and adding a chart to one."""

from http import HTTPStatus
from typing import Literal

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.dashboard.access import ProjectRequest, origin, project_page, require, route
from apps.dashboard.posted import read_form
from apps.dashboard.studies.reports import report_response
from apps.dashboard.studies.text import chart_address, chart_markdown, summary
from apps.dashboard.studies.writeup import WriteUp
from apps.dashboard.study_pages import page_of_parts
from apps.inputs.errors import ConflictError, InputError, quote
from apps.inputs.validation import MAX_DOCUMENT_CHARS, MAX_STUDY_CHARS, Input, StudyName
from apps.judging.studies import RunsFate, delete_study
from apps.projects.access import Access
from apps.results import studies
from apps.results.catalogue import lock_catalogue
from apps.results.models import Study
from apps.results.queries import Query
from apps.results.studies import NewStudy, StudyChange, get_study, studies_of
from apps.worker.dispatch import wake_analysis

STUDIES_A_PAGE = 30


class _ReportQuery(Query):
    format: Literal["html", "markdown"] = "html"


class _Destination(Input):
    study: StudyName


class _Deletion(Input):
    runs: RunsFate | None = None


@project_page()
def study_list(request: ProjectRequest) -> HttpResponse:
    error = ""
    if request.method == "POST":
        require(request, Access.EDIT)
        try:
            study = studies.create_study(request.project, read_form(request, NewStudy))
            return redirect(f"{study.get_absolute_url()}edit/")
        except InputError as refusal:
            error = str(refusal)
    page = Paginator(studies_of(request.project), STUDIES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "studies": [(study, summary(study.text, request.project.slug)) for study in page],
        "error": error,
        "max_name": MAX_STUDY_CHARS,
    }
    return render(request, "studies/list.html", context, status=HTTPStatus.BAD_REQUEST if error else None)


@project_page()
def study_page(request: ProjectRequest, study: str) -> HttpResponse:
    writeup = WriteUp(get_study(request.project, study))
    pages = page_of_parts(writeup.parts, request.GET.get("page"))
    return render(request, "studies/study.html", {"writeup": writeup, "pages": pages})


@project_page(takes_token=True)
def report(request: ProjectRequest, study: str) -> HttpResponse:
    form = _ReportQuery.read(request.GET).format
    return report_response(get_study(request.project, study), origin(request), form)


@project_page(Access.EDIT)
def edit(request: ProjectRequest, study: str) -> HttpResponse:
    stored = get_study(request.project, study)
    context = {
        "study": stored,
        "draft": stored,
        "revision": studies.revision_of(stored),
        "max_text": MAX_DOCUMENT_CHARS,
    }
    if request.method != "POST":
        return render(request, "studies/edit.html", context)
    # Whatever goes wrong, what was typed comes back.
    context["draft"], status = request.POST, HTTPStatus.OK
    revision = request.POST.get("revision", "")
    try:
        change = read_form(request, StudyChange)
        if "preview" not in request.POST:
            studies.change_study(stored, change, revision)
            return redirect(stored)
        draft = Study(id=stored.id, project=request.project, name=stored.name, **change.model_dump())
        context |= {"writeup": WriteUp(draft), "revision": revision}
    except ConflictError as error:
        context["conflict"], status = str(error), HTTPStatus.CONFLICT
    except InputError as error:
        context |= {"error": str(error), "revision": revision}
        status = HTTPStatus.BAD_REQUEST
    return render(request, "studies/edit.html", context, status=status)


@project_page(Access.ADMIN)
def delete(request: ProjectRequest, study: str) -> HttpResponse:
    found = get_study(request.project, study)
    if request.method == "POST":
        try:
            wake_analysis(delete_study(found, read_form(request, _Deletion).runs))
            messages.success(request, f"The study {found.name} was deleted.")
            return redirect("pages:studies", request.project.slug)
        except ConflictError:
            messages.error(request, "Choose what becomes of its runs.")
    return render(request, "studies/delete.html", {"study": found, "runs": found.runs.count()})


@project_page(Access.EDIT)
@require_POST
def add_chart(request: ProjectRequest) -> HttpResponse:
    """A chart of a study's runs goes to that study. For any other, a page asks which."""
    project, given = request.project, request.POST.get("chart", "")
    address = chart_address(given, project.slug) if given.isprintable() else None
    if address is None:
        raise InputError(f"{quote(given)} is not the address of a chart of {project.slug}.")
    if "study" in request.POST:
        name = read_form(request, _Destination).study
    elif own := QueryDict(address.partition("?")[2]).get("study"):
        name = get_study(project, own).name
    else:
        context = {"chart": address, "studies": studies_of(project), "max_name": MAX_STUDY_CHARS}
        return render(request, "studies/add_chart.html", context)
    with transaction.atomic():
        study = studies.ensure_study(lock_catalogue(project), name)
        studies.add_paragraph(study, chart_markdown(address))
    return redirect(f"{study.get_absolute_url()}?page=last#last-chart")


urlpatterns = [
    route("studies/", study_list, "studies"),
    route("studies/<str:study>/", study_page, "study"),
    route("studies/<str:study>/edit/", edit, "edit-study"),
    route("studies/<str:study>/delete/", delete, "delete-study"),
    route("studies/<str:study>/report/", report, "report"),
    route("add-chart/", add_chart, "add-chart"),
]
