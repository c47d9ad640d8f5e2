"""An alert, and the log of what happened to it."""

from django.db import models

from apps.analysis.models import Pin
from apps.projects.models import Project
from apps.results.models import Configuration, Run, Track


class AlertKind(models.TextChoices):
    REGRESSION = "regression"
    SILENCE = "silence"


class AlertState(models.TextChoices):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    FIXED = "fixed"
    WITHDRAWN = "withdrawn"


# The states that still want someone's attention.
ACTIVE = (AlertState.OPEN, AlertState.ACKNOWLEDGED)
# Those in which people have made their peace with the loss.
ADOPTED = (AlertState.ACCEPTED, AlertState.DISMISSED)


class Severity(models.TextChoices):
    """Least first."""

    MINOR = "minor"
    MAJOR = "major"
    CRITICAL = "critical"


class Onset(models.TextChoices):
    """How a loss came to light."""

    SUDDEN = "sudden"  # In one run.
    STEP = "step"  # As a step too small for one run to show.
    DRIFT = "drift"  # As many changes that added up.


class Alert(models.Model):
    """One cause of a loss in one configuration, or the silence of a track or of some of its series."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="alerts")
    # The first slow run; for a silence, the last run before it.
    run = models.ForeignKey(Run, models.CASCADE, related_name="alerts")
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="alerts")
    # The tracked branch whose history it belongs to; empty for the main branch.
    branch = models.TextField(blank=True, default="")
    kind = models.CharField(max_length=10, choices=AlertKind, default=AlertKind.REGRESSION)
    state = models.CharField(max_length=12, choices=AlertState, default=AlertState.OPEN)
    severity = models.CharField(max_length=8, choices=Severity, default=Severity.MAJOR)
    confirmed = models.BooleanField(default=False)
    title = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    # Where only some series of a track fell silent: [workload, metric, concurrency] of each.
    stopped = models.JSONField(null=True)

    # The rest describes a regression only.
    onset = models.CharField(max_length=6, choices=Onset, blank=True)
    change_pct = models.FloatField(null=True)
    # {workload, metric, concurrency, change_pct} of the point that lost most.
    worst = models.JSONField(null=True)
    # The last run at the old level, and the pin that the loss was measured against.
    previous_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    pin = models.ForeignKey(Pin, models.SET_NULL, null=True, related_name="+")
    # The runs that showed the loss, that confirmed it, and after which it was over, accepted or dismissed.
    opened_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    confirmed_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    closed_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # The first run back at the old level.
    recovered_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # The last run whose changes may have caused the loss. A drift has many causes, up to its discovery.
    last_suspect = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # As in `detection.losses.Evidence`.
    pooled_runs = models.PositiveSmallIntegerField(default=0)
    shared = models.FloatField(null=True)
    # Packed by apps.alerts.evidence. It names its series, and holds no ids.
    evidence = models.BinaryField(default=b"")

    class Meta:
        indexes = [models.Index(fields=["project", "state", "id"], name="alerts_by_state")]
        constraints = [
            models.UniqueConstraint(
                "run", condition=models.Q(kind="silence", stopped__isnull=True), name="one_silence_a_run"
            )
        ]

    def get_absolute_url(self) -> str:
        return f"{self.project.get_absolute_url()}alerts/{self.id}/"

    @property
    def retracted(self) -> bool:
        """Whether it was taken back, rather than ended by later runs. It then bears on no run at all."""
        return self.state == AlertState.WITHDRAWN and not self.recovered_by_id

    @property
    def is_over(self) -> bool:
        """Whether it is of a loss that no run shows any longer."""
        ended = self.state in (AlertState.FIXED, AlertState.WITHDRAWN) or bool(self.recovered_by_id)
        return self.kind == AlertKind.REGRESSION and ended

    @property
    def possible_states(self) -> tuple[AlertState, ...]:
        """Those that people can give it. A loss that is over can only be called a false alarm."""
        if self.is_over:
            return (AlertState.DISMISSED,) if self.recovered_by_id else ()
        return (*ACTIVE, *ADOPTED)


class Action(models.TextChoices):
    OPENED = "opened"
    CONFIRMED = "confirmed"
    MOVED = "moved"
    WORSENED = "worsened"
    ACKNOWLEDGED = "acknowledged"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    REOPENED = "reopened"
    FIXED = "fixed"
    WITHDRAWN = "withdrawn"
    NOTED = "noted"


class Event(models.Model):
    alert = models.ForeignKey(Alert, models.CASCADE, related_name="events")
    action = models.CharField(max_length=12, choices=Action)
    # Empty where the system acted.
    actor = models.TextField(blank=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
