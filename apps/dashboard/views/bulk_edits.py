"""Changing or deleting many runs from the run list."""

from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from pydantic import ValidationError

from apps.analysis.text.wording import ABSENT, counted, listed
from apps.dashboard.access import ProjectRequest, project_page, require, route
from apps.dashboard.posted import read_form
from apps.dashboard.search import RunSearch, matching_runs
from apps.inputs.errors import InputError
from apps.inputs.validation import Id, Input, explain
from apps.judging.edits import change_runs, delete_runs
from apps.projects.access import Access
from apps.results.models import Configuration, Run
from apps.results.queries import Query
from apps.results.selections import MAX_RUNS_AT_ONCE, JoinedIds
from apps.results.settings import RunsChange
from apps.results.tags import in_order
from apps.worker.dispatch import wake_analysis

RUNS_SHOWN = 10
# The fields besides tags, and the column that holds each.
_COLUMNS = {"commit": "commit", "branch": "branch", "study": "study__name"}


class _Ticked(Query):
    run: list[Id]


class _Chosen(Input):
    ids: JoinedIds


@dataclass(frozen=True)
class _Field:
    label: str
    name: str
    # The values that the runs have.
    now: str
    # What a refused form held.
    typed: str
    removed: bool


@project_page(Access.EDIT)
def change(request: ProjectRequest) -> HttpResponse:
    """`run` names each ticked run. With `all`, the runs are those that match the list's query, `list`.

    The form then carries their ids, so that it changes no run that arrived after it was shown.
    """
    project, listing = request.project, QueryDict(request.GET.get("list", ""))
    back = reverse("pages:runs", args=[project.slug], query=listing)
    error = ""
    if request.method == "POST":
        ids = read_form(request, _Chosen).ids
        try:
            messages.success(request, _apply(request, ids))
            return redirect(back)
        except InputError as refusal:
            error = str(refusal)
    elif "all" in request.GET:
        found = matching_runs(project, RunSearch.read(listing)).values_list("id", flat=True)
        if len(ids := list(found[: MAX_RUNS_AT_ONCE + 1])) > MAX_RUNS_AT_ONCE:
            raise InputError(f"At most {MAX_RUNS_AT_ONCE:,} runs can be changed at once. Narrow the list.")
    else:
        ids = _Ticked.read({"run": request.GET.getlist("run")}).run
    runs = project.runs.filter(id__in=ids)
    if not (ids := list(runs.values_list("id", flat=True))):
        raise InputError("Tick the runs to change in the run list.")
    context = {
        "ids": ids,
        "runs": runs.select_related("configuration").order_by("-started_at", "-id")[:RUNS_SHOWN],
        "fields": _fields(runs, request.POST),
        "studies": project.studies.order_by("-id").values_list("name", flat=True),
        "back": back,
        "error": error,
    }
    return render(
        request, "studies/change_runs.html", context, status=HTTPStatus.BAD_REQUEST if error else None
    )


def _apply(request: ProjectRequest, ids: list[int]) -> str:
    if "delete" in request.POST:
        require(request, Access.ADMIN)
        wake_analysis(delete_runs(request.project, ids))
        return f"Deleted {counted(len(ids), 'run')}."
    wake_analysis(change_runs(request.project, ids, _read_change(request.POST)))
    return f"Changed {counted(len(ids), 'run')}."


def _read_change(form: QueryDict) -> RunsChange:
    """A field that is left empty stays as it is."""
    typed: dict[str, Any] = {name: text for name in form if (text := str(form[name]).strip())}
    if bool(new_tag := typed.get("new_tag")) != ("new_value" in typed):
        raise InputError("A new tag needs both a name and a value.")
    if new_tag:
        typed[f"tag.{new_tag}"] = typed["new_value"]
    if both := [name.removeprefix("tag.") for name in form.getlist("remove") if name in typed]:
        raise InputError(f"Either give {listed(both)} a new value or remove it, not both.")
    typed |= dict.fromkeys(form.getlist("remove"))
    given = {name: typed[name] for name in _COLUMNS if name in typed}
    if tags := {name.removeprefix("tag."): value for name, value in typed.items() if name.startswith("tag.")}:
        given["tags"] = tags
    if "excluded" in typed:
        given["excluded"] = typed["excluded"] == "true"
    if not given:
        raise InputError("Nothing was changed. Fill in what should be different.")
    try:
        return RunsChange.model_validate(given)
    except ValidationError as error:
        raise explain(error) from None


def _fields(runs: QuerySet[Run], form: QueryDict) -> list[_Field]:
    tags = [(name, f"tag.{name}", now) for name, now in _tags_now(runs).items()]
    others = [(name.capitalize(), name, _now(runs, column)) for name, column in _COLUMNS.items()]
    return [
        _Field(label, name, now, form.get(name, ""), name in form.getlist("remove"))
        for label, name, now in (*tags, *others)
    ]


def _tags_now(runs: QuerySet[Run]) -> dict[str, str]:
    counts = dict(runs.values_list("configuration").annotate(Count("id")))
    tags = dict(Configuration.objects.filter(id__in=runs.values("configuration")).values_list("id", "tags"))
    now = {}
    for name in in_order(name for of_one in tags.values() for name in of_one):
        values: Counter[str | None] = Counter()
        for id_, of_one in tags.items():
            values[of_one.get(name)] += counts.get(id_, 0)
        now[name] = _described(values)
    return now


def _now(runs: QuerySet[Run], column: str) -> str:
    return _described(Counter(dict(runs.values_list(column).annotate(Count("id")))))


def _described(values: Counter[str | None]) -> str:
    """As in "6.1 (12) and 6.2 (3)"."""
    counts = len(values) > 1
    return listed(f"{value or ABSENT}{f' ({count:,})' * counts}" for value, count in values.most_common())


urlpatterns = [route("runs/change/", change, "change-runs")]
