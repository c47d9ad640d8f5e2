"""Alerts, and the channels that they are sent to."""

from apps.alerts.models.alert import ACTIVE, Action, Alert, AlertKind, AlertState, Event, Onset, Severity

__all__ = ["ACTIVE", "Action", "Alert", "AlertKind", "AlertState", "Event", "Onset", "Severity"]
