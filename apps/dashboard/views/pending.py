"""How many runs wait to be judged. A page that shows such runs asks until none does."""

from django.http import JsonResponse

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.judging.queue import amount_waiting
from apps.projects.models import Project


def count_pending(project: Project) -> int:
    # By track, so that the small indexes of waiting runs answer.
    return amount_waiting(project.tracks.all())


@project_page()
def pending_in_project(request: ProjectRequest) -> JsonResponse:
    return JsonResponse({"pending": count_pending(request.project)})


@project_page()
def pending_run(request: ProjectRequest, id: int) -> JsonResponse:
    return JsonResponse({"pending": request.project.runs.filter(id=id, analysed_at=None).count()})


urlpatterns = [
    route("pending/", pending_in_project, "pending"),
    route("runs/<id:id>/pending/", pending_run, "pending-run"),
]
