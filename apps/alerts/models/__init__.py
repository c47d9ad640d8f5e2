"""Alerts, and the channels that they are sent to."""

from apps.alerts.models.alert import (
    ACTIVE,
    ADOPTED,
    Action,
    Alert,
    AlertKind,
    AlertState,
    Event,
    Onset,
    Severity,
)
from apps.alerts.models.channel import Channel, Delivery, DeliveryState

__all__ = [
    "ACTIVE",
    "ADOPTED",
    "Action",
    "Alert",
    "AlertKind",
    "AlertState",
    "Channel",
    "Delivery",
    "DeliveryState",
    "Event",
    "Onset",
    "Severity",
]
