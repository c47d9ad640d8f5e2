"""How many runs wait to be judged. A page that shows such runs asks until none does."""

from django.http import JsonResponse

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.projects.models import Project
from apps.results.models import Run


def count_pending(project: Project) -> int:
    # By track, so that the small index of pending runs answers.
    return Run.objects.filter(track__in=project.tracks.all(), analysed_at=None).count()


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
