"""A project's members, and the invitations to it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.settings_forms import InvitationForm
from apps.dashboard.visitors import link_for_others, signed_in
from apps.projects.access import Access, user_access
from apps.projects.accounts.invitations import LIFETIME, invite, open_invitations
from apps.projects.accounts.members import change_role, remove_member
from apps.projects.models import Role


@never_cache
@project_page(Access.ADMIN)
def member_list(request: ProjectRequest) -> HttpResponse:
    """A new link is shown in this very answer, as a redirect would have to keep it in a cookie."""
    form = InvitationForm(request.POST or None)
    if not form.is_valid():
        return _list(request, form=form)
    role, note = Role(form.cleaned_data["role"]), form.cleaned_data["note"]
    secret = invite(request.project, role, note=note, by=signed_in(request))
    link = link_for_others(request, reverse("pages:invitation", args=[secret]))
    return _list(request, form=InvitationForm(), link=link, days=LIFETIME.days)


@require_POST
@project_page(Access.ADMIN)
def change_member(request: ProjectRequest, id: int) -> HttpResponse:
    member, role = get_object_or_404(request.project.members, id=id), request.POST.get("role")
    try:
        if "remove" in request.POST:
            remove_member(member, by=signed_in(request))
            messages.success(request, f"{member.user} is no longer a member.")
        elif role in Role.values and role == request.POST.get("shown"):
            # Saved as its page showed it, it must not undo what someone else has done since.
            messages.success(request, f"The role of {member.user} stays {member.role}.")
        elif role in Role.values:
            change_role(member, Role(role), by=signed_in(request))
            messages.success(request, f"{member.user} now has the {role} role.")
        else:
            raise ValidationError(f"The role must be one of {', '.join(Role.values)}.")
    except ValidationError as error:
        messages.error(request, error.message)
    if user_access(request.user, request.project) < Access.ADMIN:
        return redirect("/")
    return redirect("pages:members", request.project.slug)


@require_POST
@project_page(Access.ADMIN)
def revoke_invitation(request: ProjectRequest, id: int) -> HttpResponse:
    get_object_or_404(request.project.invitations, id=id).delete()
    messages.success(request, "The invitation is revoked.")
    return redirect("pages:members", request.project.slug)


def _list(request: ProjectRequest, **context: Any) -> HttpResponse:
    context |= {
        "members": request.project.members.select_related("user").order_by("user__username"),
        "invitations": open_invitations().filter(project=request.project).order_by("-id"),
        "roles": Role.choices,
    }
    return render(request, "dashboard/settings/members.html", context)


urlpatterns = [
    route("settings/members/", member_list, "members"),
    route("settings/members/<id:id>/", change_member, "change-member"),
    route("settings/invitations/<id:id>/revoke/", revoke_invitation, "revoke-invitation"),
]
