"""Tracking a branch, from the overview's offer."""

import glob

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.settings_forms import TrackedBranchesForm
from apps.judging import edits
from apps.projects.access import Access
from apps.worker.dispatch import wake_analysis


@project_page(Access.ADMIN)
@require_POST
def track(request: ProjectRequest) -> HttpResponse:
    project, branch = request.project, request.POST.get("branch", "")
    form = TrackedBranchesForm(
        {"tracked_branches": "\n".join([*project.tracked_branches, glob.escape(branch)])}
    )
    if branch and form.is_valid():
        wake_analysis(edits.change_project(project, form.body))
        messages.success(request, f"{branch} is tracked. Its runs are being judged against its own history.")
    else:
        messages.error(request, "That branch could not be added. See the tracked branches in the settings.")
    return redirect(project)


urlpatterns = [route("settings/track/", track, "track-branch")]
