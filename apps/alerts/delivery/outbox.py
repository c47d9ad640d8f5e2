"""Puts messages in line, within the caller's transaction. apps.alerts.delivery.sending sends them."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from apps import sql
from apps.alerts.delivery import messages
from apps.alerts.delivery.channels import KINDS
from apps.alerts.delivery.channels.base import Message
from apps.alerts.models import Action, Alert, Channel, Delivery, DeliveryState, Severity
from apps.inputs.errors import InputError
from apps.results.bisections import HASH
from apps.results.models import Run
from apps.results.tags import matches

# How long the log of deliveries goes back.
KEPT = timedelta(days=90)

# With an alert's id, the subject of the messages about it.
ALERT_SUBJECT = "alert "
# The same with a commit.
COMMIT_SUBJECT = "commit "


def enqueue(alert: Alert, event: str) -> None:
    """Tell the channels that want this alert, and those that have heard of it before.

    That an alert has worsened is news only to a channel for which it was too small until now.
    """
    wanting = {channel for channel in _channels(alert.project_id) if _wants(channel, alert)}
    if event == Action.WORSENED:
        _tell(wanting - _told(alert), alert, Action.OPENED)
    else:
        _tell(wanting | _told(alert), alert, Action(event))


def enqueue_news(alert: Alert, message: Message) -> None:
    """A message of its own about an alert, to the channels that want that alert or have heard of it."""
    for channel in {channel for channel in _channels(alert.project_id) if _wants(channel, alert)} | _told(
        alert
    ):
        _add(channel, f"{ALERT_SUBJECT}{alert.id}", message)


def follow_up(alert: Alert, event: Action, why: str = "") -> None:
    """Tell only the channels that have heard of this alert before."""
    _tell(_told(alert), alert, event, why)


def enqueue_runs(project_id: int, run_ids: Collection[int]) -> None:
    """After their first verdicts."""
    if run_ids and _channels(project_id, follows_commits=True):
        for run in (
            Run.objects.filter(id__in=run_ids).select_related("project", "configuration").order_by("id")
        ):
            enqueue_run(run)


def enqueue_run(run: Run) -> None:
    """Tell the channels that follow commits. Their report covers all of a commit's runs, so one will do."""
    if not run.notify or run.study_id or run.bisection_id or not HASH.fullmatch(run.commit):
        return
    subject = f"{COMMIT_SUBJECT}{run.commit}"
    for channel in _channels(run.project_id, follows_commits=True):
        if matches(run.configuration.tags, channel.tags):
            channel.deliveries.filter(subject=subject, state=DeliveryState.PENDING).delete()
            _add(channel, subject, messages.about_run(run, channel))


def report_again(project_id: int, commits: Collection[str]) -> None:
    """After their runs were changed or deleted: tell the channels that have reported on these commits."""
    subjects = {f"{COMMIT_SUBJECT}{commit}" for commit in commits}
    for channel in _channels(project_id, follows_commits=True):
        latest = {one.subject: one for one in channel.deliveries.filter(subject__in=subjects).order_by("id")}
        for delivery in latest.values():
            if delivery.state != DeliveryState.PENDING:
                channel.deliveries.create(subject=delivery.subject, message=delivery.message)


def enqueue_test(channel: Channel) -> Delivery:
    _require_enabled(channel)
    return _add(channel, "test", messages.about_test(channel))


def retry(delivery: Delivery) -> None:
    """Make a waiting or failed message due now. Raises InputError."""
    _require_enabled(delivery.channel)
    unsent = Delivery.objects.filter(id=delivery.id).exclude(state=DeliveryState.SENT)
    if not unsent.update(state=DeliveryState.PENDING, due_at=timezone.now(), error=""):
        raise InputError("This message has been sent already.")
    delivery.refresh_from_db()


def expire_deliveries() -> None:
    Delivery.objects.filter(state__in=DeliveryState.values, created_at__lt=timezone.now() - KEPT).delete()


def _channels(project_id: int, *, follows_commits: bool = False) -> list[Channel]:
    channels = sql.load(Channel, "project_id = %(project)s AND enabled ORDER BY id", project=project_id)
    return [channel for channel in channels if KINDS[channel.kind].follows_commits == follows_commits]


def _wants(channel: Channel, alert: Alert) -> bool:
    rank = Severity.values.index
    return rank(alert.severity) >= rank(channel.min_severity) and matches(
        alert.configuration.tags, channel.tags
    )


def _told(alert: Alert) -> set[Channel]:
    channels = Channel.objects.filter(project=alert.project_id, enabled=True)
    return set(channels.filter(deliveries__subject=f"{ALERT_SUBJECT}{alert.id}"))


def _tell(channels: set[Channel], alert: Alert, event: Action, why: str = "") -> None:
    if channels:
        message = messages.about_alert(alert, event, why)
        for channel in channels:
            _add(channel, f"{ALERT_SUBJECT}{alert.id}", message)


def _add(channel: Channel, subject: str, message: Message) -> Delivery:
    return channel.deliveries.create(subject=subject, message=message.model_dump(mode="json"))


def _require_enabled(channel: Channel) -> None:
    if not channel.enabled:
        raise InputError("This channel is disabled. Enable it first.")
