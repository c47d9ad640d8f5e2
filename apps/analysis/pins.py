"""The pins that a project has."""

from django.db.models import QuerySet

from apps.analysis.models import Pin
from apps.projects.models import Project
from apps.results.models import IN_HISTORY


def pins_of(project: Project) -> QuerySet[Pin]:
    """Newest first, without those that a newer one has replaced."""
    pins = Pin.objects.filter(run__project=project, replaced_at=None)
    return pins.select_related("run__configuration").order_by("-id")


def pinned_runs(project: Project) -> set[int]:
    """Those whose pin is in force: each history's newest, of the pins whose run counts."""
    counted = project.runs.filter(IN_HISTORY, excluded=False)
    pins = pins_of(project).filter(run__in=counted).reverse().values_list("run__track", "run__branch", "run")
    newest = {(track, project.history_of(branch)): run for track, branch, run in pins}
    return {run for (_, history), run in newest.items() if history is not None}
