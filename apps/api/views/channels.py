"""Channels and their deliveries."""

from functools import reduce
from operator import or_
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from pydantic import BaseModel, Field, RootModel, create_model
from rest_framework.request import Request
from rest_framework.response import Response

from apps.alerts.delivery import channel_setup, outbox
from apps.alerts.delivery.channel_reads import (
    ChannelAnswer,
    DeliveryAnswer,
    NewChannelAnswer,
    describe_channel,
    describe_delivery,
    describe_new_channel,
)
from apps.alerts.delivery.channel_setup import ChannelOptions
from apps.alerts.delivery.channels import KINDS
from apps.alerts.delivery.channels.base import Target
from apps.alerts.models import Channel, DeliveryState
from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, page_of_rows
from apps.api.schema import operation
from apps.projects.access import Access, is_site_admin
from apps.worker.dispatch import wake_deliveries


def _new_channel(target: type[Target]) -> type[BaseModel]:
    fields = target.model_fields | ChannelOptions.model_fields
    own: dict[str, Any] = {"kind": Literal[target.kind]}
    own |= {name: (field.annotation, field) for name, field in fields.items()}
    return create_model(f"New{target.__name__}", **own)


def _channel_change() -> type[BaseModel]:
    models: list[type[BaseModel]] = [*KINDS.values(), ChannelOptions]
    optional: dict[str, Any] = {
        name: (field.annotation, Field(default_factory=str))
        for model in models
        for name, field in model.model_fields.items()
    }
    return create_model("ChannelChange", **optional)


# These only describe the bodies in the OpenAPI schema. apps.alerts.delivery.channel_setup reads them.
_ANY_KIND = reduce(or_, map(_new_channel, KINDS.values()))
NewChannel = create_model("NewChannel", __base__=RootModel[_ANY_KIND])  # type: ignore[valid-type]
ChannelChange = _channel_change()


class DeliveryQuery(PageQuery):
    state: DeliveryState | None = None


class AdminView(ProjectView):
    """Even reading is for admins, as a channel names addresses and people."""

    needs = {"GET": Access.ADMIN}

    def channel(self, id: int) -> Channel:
        return get_object_or_404(self.project.channels, id=id)


class ChannelsView(AdminView):
    @operation("list_channels", {200: Page[ChannelAnswer]}, query=PageQuery)
    def get(self, request: Request) -> Response:
        """The project's channels."""
        query = PageQuery.read(request.query_params)
        return Response(page_of_rows(request, query, self.project.channels.all(), describe_channel))

    @operation("create_channel", {201: NewChannelAnswer}, body=NewChannel)
    def post(self, request: Request) -> Response:
        """Add a channel. Only this answer holds a webhook's `secret`."""
        given = read_body(request, dict[str, Any])
        channel = channel_setup.create(self.project, given, site_admin=is_site_admin(request.user))
        return Response(describe_new_channel(channel), 201, headers={"Cache-Control": "no-store"})


class ChannelView(AdminView):
    @operation("get_channel", {200: ChannelAnswer})
    def get(self, request: Request, id: int) -> Response:
        """One channel."""
        return Response(describe_channel(self.channel(id)))

    @operation("change_channel", {200: ChannelAnswer}, body=ChannelChange)
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that are given. `{"enabled": true}` turns a disabled channel on again."""
        channel = self.channel(id)
        channel_setup.change(
            channel, read_body(request, dict[str, Any]), site_admin=is_site_admin(request.user)
        )
        wake_deliveries()
        return Response(describe_channel(channel))

    @operation("delete_channel", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete a channel with its log and its waiting messages."""
        self.channel(id).delete()
        return Response(status=204)


class TestMessageView(AdminView):
    @operation("send_test_message", {202: DeliveryAnswer})
    def post(self, request: Request, id: int) -> Response:
        """Send a test. It is tried once, and the channel's deliveries show the outcome."""
        delivery = outbox.enqueue_test(self.channel(id))
        return Response(describe_delivery(delivery), 202)


class DeliveriesView(AdminView):
    @operation("list_deliveries", {200: Page[DeliveryAnswer]}, query=DeliveryQuery)
    def get(self, request: Request, id: int) -> Response:
        """The channel's messages: waiting, sent and failed."""
        query, log = DeliveryQuery.read(request.query_params), self.channel(id).deliveries.all()
        wanted = log.filter(state=query.state) if query.state else log
        return Response(page_of_rows(request, query, wanted, describe_delivery))


class RetryView(AdminView):
    @operation("retry_delivery", {202: DeliveryAnswer})
    def post(self, request: Request, id: int, delivery_id: int) -> Response:
        """Try a waiting or failed message again now."""
        delivery = get_object_or_404(self.channel(id).deliveries, id=delivery_id)
        outbox.retry(delivery)
        wake_deliveries()
        return Response(describe_delivery(delivery), 202)


urlpatterns = [
    *route("channels/", ChannelsView, "api-channels"),
    *route("channels/<id:id>/", ChannelView, "api-channel"),
    *route("channels/<id:id>/test/", TestMessageView, "api-channel-test"),
    *route("channels/<id:id>/deliveries/", DeliveriesView, "api-deliveries"),
    *route("channels/<id:id>/deliveries/<id:delivery_id>/retry/", RetryView, "api-delivery-retry"),
]
