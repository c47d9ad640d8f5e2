"""Where a project's alerts go, and the outbox."""

from django.db import models
from django.utils import timezone

from apps.projects.models import Project


class Channel(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    kind = models.TextField()
    name = models.TextField(blank=True)
    # The fields of its kind, secrets included.
    config = models.JSONField()
    # It hears only of configurations with these tags, and of alerts at least this severe.
    tags = models.JSONField(default=dict)
    min_severity = models.TextField()
    enabled = models.BooleanField(default=True)
    # Set where the receiver, not a person, turned it off.
    disabled_reason = models.TextField(blank=True)
    # Until then one worker is sending on it, or has died doing so.
    leased_until = models.DateTimeField(default=timezone.now)
    # Until then the receiver wants nothing more.
    paused_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return f"{self.project.get_absolute_url()}settings/channels/{self.id}/"


class DeliveryState(models.TextChoices):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"


class Delivery(models.Model):
    """One message to one channel. The pending rows are the outbox, and the others its log."""

    # No constraint, so that deleting a channel cannot fail an analysis that is writing to it.
    channel = models.ForeignKey(
        Channel, models.CASCADE, related_name="deliveries", db_constraint=False, db_index=False
    )
    # What it is about, such as "alert 7". Messages on one subject leave in the order of their ids.
    subject = models.TextField()
    message = models.JSONField()
    state = models.CharField(max_length=7, choices=DeliveryState, default=DeliveryState.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Why the last attempt failed.
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField(default=timezone.now)
    attempted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["channel", "id"], name="deliveries_of_channel"),
            models.Index(fields=["subject", "channel"], name="deliveries_by_subject"),
            models.Index(fields=["state", "created_at"], name="deliveries_by_state"),
        ]
