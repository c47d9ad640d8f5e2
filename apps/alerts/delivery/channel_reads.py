"""Channels and deliveries as people see them, without secrets."""

from dataclasses import dataclass
from datetime import datetime

from apps.alerts.delivery.channels import target_of
from apps.alerts.delivery.channels.base import Message
from apps.alerts.models import Channel, Delivery, DeliveryState, Severity


@dataclass(frozen=True)
class ChannelAnswer:
    id: int
    kind: str
    name: str
    # Where it leads, as far as that is no secret.
    target: str
    tags: dict[str, str]
    min_severity: Severity
    enabled: bool
    disabled_reason: str
    created_at: datetime


@dataclass(frozen=True)
class NewChannelAnswer(ChannelAnswer):
    # A webhook's signing secret. No later answer has it.
    secret: str | None


@dataclass(frozen=True)
class DeliveryAnswer:
    id: int
    # A webhook's `webhook-id`.
    message_id: str
    type: str
    title: str
    # The page of what the message is about.
    url: str
    state: DeliveryState
    attempts: int
    error: str
    created_at: datetime
    attempted_at: datetime | None
    next_attempt_at: datetime | None


def describe_channel(channel: Channel) -> ChannelAnswer:
    return ChannelAnswer(
        id=channel.id,
        kind=channel.kind,
        name=channel.name,
        target=target_of(channel).summary(),
        tags=channel.tags,
        min_severity=Severity(channel.min_severity),
        enabled=channel.enabled,
        disabled_reason=channel.disabled_reason,
        created_at=channel.created_at,
    )


def describe_new_channel(channel: Channel) -> NewChannelAnswer:
    return NewChannelAnswer(
        **vars(describe_channel(channel)), secret=target_of(channel).secret_to_show_once()
    )


def describe_delivery(delivery: Delivery) -> DeliveryAnswer:
    message = Message.model_validate(delivery.message)
    waiting = delivery.state == DeliveryState.PENDING
    return DeliveryAnswer(
        id=delivery.id,
        message_id=message.id,
        type=message.type,
        title=message.title,
        url=message.url,
        state=DeliveryState(delivery.state),
        attempts=delivery.attempts,
        error=delivery.error,
        created_at=delivery.created_at,
        attempted_at=delivery.attempted_at,
        next_attempt_at=max(delivery.due_at, delivery.channel.paused_until) if waiting else None,
    )
