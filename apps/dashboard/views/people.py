"""The site's users, for its admins."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.dashboard.visitors import link_for_others, signed_in, site_admin_page
from apps.projects.accounts.people import change_standing
from apps.projects.accounts.resets import new_reset_token

ROWS = 100
STANDINGS = {"user": "User", "site-admin": "Site admin", "disabled": "Disabled"}


@site_admin_page
def people(request: HttpRequest) -> HttpResponse:
    return _list(request)


@require_POST
@site_admin_page
def set_standing(request: HttpRequest, id: int) -> HttpResponse:
    user, standing = get_object_or_404(User, id=id), request.POST.get("standing")
    try:
        if standing not in STANDINGS:
            raise ValidationError(f"The standing must be one of {', '.join(STANDINGS)}.")
        if standing == request.POST.get("shown"):
            # Saved as its page showed it, it must not undo what someone else has done since.
            messages.success(request, f"The standing of {user} stays as it is.")
            return redirect("pages:people")
        active, site_admin = standing != "disabled", standing == "site-admin"
        change_standing(user, active=active, site_admin=site_admin, by=signed_in(request))
        messages.success(request, f"The standing of {user} is now: {STANDINGS[standing].lower()}.")
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect("pages:people")


@never_cache
@require_POST
@site_admin_page
def reset_link(request: HttpRequest, id: int) -> HttpResponse:
    user = get_object_or_404(User, id=id, is_active=True)
    parts = [urlsafe_base64_encode(str(user.id).encode()), new_reset_token(user, by=signed_in(request))]
    link = link_for_others(request, reverse("pages:reset-password", args=parts))
    return _list(request, link=link, link_for=user)


def _list(request: HttpRequest, **context: Any) -> HttpResponse:
    users = User.objects.select_related("identity").order_by("username")
    page = Paginator(users, ROWS).get_page(request.GET.get("page"))
    return render(request, "dashboard/accounts/people.html", {"page": page, **context})


urlpatterns = [
    path("people/", people, name="people"),
    path("people/<id:id>/standing/", set_standing, name="set-standing"),
    path("people/<id:id>/reset/", reset_link, name="reset-link"),
]
