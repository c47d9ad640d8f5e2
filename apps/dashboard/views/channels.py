"""A project's channels."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.alerts.delivery import channel_setup, outbox
from apps.alerts.delivery.channel_reads import describe_channel, describe_delivery, describe_new_channel
from apps.alerts.delivery.channels import KINDS
from apps.alerts.models import Channel, DeliveryState
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.channel_form import ChannelForm
from apps.inputs.errors import InputError
from apps.projects.access import Access, is_site_admin
from apps.worker.dispatch import wake_deliveries

LOG_ROWS = 25
# The log reloads itself for so long after a message falls due, which covers a receiver that hangs.
WATCHED = timedelta(seconds=30)


@project_page(Access.ADMIN)
def channel_list(request: ProjectRequest) -> HttpResponse:
    kinds = [
        {"kind": kind.kind, "label": kind.label, "purpose": kind.__doc__}
        for kind in KINDS.values()
        if is_site_admin(request.user) or not kind.site_admins_only
    ]
    rows = [
        _heading(channel) | {"latest": channel.deliveries.last()}
        for channel in request.project.channels.order_by("id")
    ]
    return render(request, "dashboard/channels/list.html", {"rows": rows, "kinds": kinds})


@never_cache
@project_page(Access.ADMIN)
def new_channel(request: ProjectRequest, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    form = ChannelForm(KINDS[kind], request.POST or None)
    if form.is_valid():
        given, site_admin = {"kind": kind, **form.given()}, is_site_admin(request.user)
        try:
            return _added(request, channel_setup.create(request.project, given, site_admin=site_admin))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "title": f"New {KINDS[kind].label} channel", "purpose": KINDS[kind].__doc__}
    return render(request, "dashboard/channels/form.html", context)


@never_cache
@project_page(Access.ADMIN)
def edit_channel(request: ProjectRequest, id: int) -> HttpResponse:
    channel = _channel(request, id)
    form = ChannelForm(KINDS[channel.kind], request.POST or None, channel)
    if form.is_valid():
        try:
            return _change(request, channel, form.given())
        except (InputError, PermissionDenied) as error:
            form.add_error(None, str(error))
    heading = _heading(channel)
    context = heading | {"form": form, "title": f"Edit {heading['title']}", "purpose": form.kind.__doc__}
    return render(request, "dashboard/channels/form.html", context)


@project_page(Access.ADMIN)
def channel_page(request: ProjectRequest, id: int) -> HttpResponse:
    channel = _channel(request, id)
    response = render(request, "dashboard/channels/channel.html", _with_log(request, channel))
    just_due = (timezone.now() - WATCHED, timezone.now())
    if channel.deliveries.filter(state=DeliveryState.PENDING, due_at__range=just_due).exists():
        response["Refresh"] = "1"
    return response


@require_POST
@project_page(Access.ADMIN)
def switch_channel(request: ProjectRequest, id: int) -> HttpResponse:
    return _change(request, _channel(request, id), {"enabled": request.POST.get("enabled")})


@require_POST
@project_page(Access.ADMIN)
def delete_channel(request: ProjectRequest, id: int) -> HttpResponse:
    _channel(request, id).delete()
    messages.success(request, "The channel is deleted.")
    return redirect("pages:channels", request.project.slug)


@require_POST
@project_page(Access.ADMIN)
def send_test(request: ProjectRequest, id: int) -> HttpResponse:
    channel = _channel(request, id)
    outbox.enqueue_test(channel)
    return redirect(channel)


@require_POST
@project_page(Access.ADMIN)
def retry_delivery(request: ProjectRequest, id: int, delivery_id: int) -> HttpResponse:
    channel = _channel(request, id)
    outbox.retry(get_object_or_404(channel.deliveries, id=delivery_id))
    wake_deliveries()
    return redirect(channel)


def _channel(request: ProjectRequest, id: int) -> Channel:
    return get_object_or_404(request.project.channels, id=id)


def _added(request: ProjectRequest, channel: Channel) -> HttpResponse:
    """A secret is shown in this very answer, as a redirect would have to keep it in a cookie."""
    if secret := describe_new_channel(channel).secret:
        context = _with_log(request, channel) | {"secret": secret}
        response = render(request, "dashboard/channels/channel.html", context)
        # Where a reload leads.
        response["Content-Location"] = channel.get_absolute_url()
        return response
    messages.success(request, "The channel is added. Send a test to see that it works.")
    return redirect(channel)


def _change(request: ProjectRequest, channel: Channel, given: dict[str, Any]) -> HttpResponse:
    channel_setup.change(channel, given, site_admin=is_site_admin(request.user))
    wake_deliveries()
    return redirect(channel)


def _heading(channel: Channel) -> dict[str, Any]:
    kind = KINDS[channel.kind]
    return {
        "channel": describe_channel(channel),
        "title": channel.name or kind.label,
        "label": kind.label,
        "follows_commits": kind.follows_commits,
    }


def _with_log(request: ProjectRequest, channel: Channel) -> dict[str, Any]:
    page = Paginator(channel.deliveries.order_by("-id"), LOG_ROWS).get_page(request.GET.get("page"))
    return _heading(channel) | {"page": page, "deliveries": [describe_delivery(row) for row in page]}


urlpatterns = [
    route("settings/channels/", channel_list, "channels"),
    route("settings/channels/new/<slug:kind>/", new_channel, "new-channel"),
    route("settings/channels/<id:id>/", channel_page, "channel"),
    route("settings/channels/<id:id>/edit/", edit_channel, "edit-channel"),
    route("settings/channels/<id:id>/switch/", switch_channel, "switch-channel"),
    route("settings/channels/<id:id>/delete/", delete_channel, "delete-channel"),
    route("settings/channels/<id:id>/test/", send_test, "test-channel"),
    route("settings/channels/<id:id>/deliveries/<id:delivery_id>/retry/", retry_delivery, "retry-delivery"),
]
