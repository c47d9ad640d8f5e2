"""What lets a replay start in the middle of a history. All of it can be made again from the runs."""

from django.db import models

from apps.alerts.models import Alert
from apps.detection.order import END, START
from apps.results.models import Configuration, Run, Track


class History(models.Model):
    """A track's runs on the main branch, or on one tracked branch. Positions are stored as their keys."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="histories", db_index=False)
    # Empty for the main branch.
    branch = models.TextField(blank=True)
    # Where its replay goes on, or END; and the last position at which anything is known to have changed.
    replay_from = models.TextField(default=END.key, db_index=True)
    replay_until = models.TextField(default=START.key)
    # The latest edit, as the reason for withdrawing an alert that it has made void.
    edit = models.TextField(blank=True)
    # Whether the replay may send news; and whether it is the silent first one after an upgrade or an import.
    announce = models.BooleanField(default=False)
    catching_up = models.BooleanField(default=False)
    # Whether the replay has done more than add runs, so that its end must look at the alerts.
    losses_changed = models.BooleanField(default=False)
    # No loss changed or ended after this position, so a replay that starts later need not look for any.
    last_loss = models.TextField(default=END.key)
    # Whether a side branch has ever been judged against it.
    is_target = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("track", "branch", name="history_is_unique")]


class Lineage(models.Model):
    """A `detection.family.Member`: where a configuration entered a history, and after which other."""

    history = models.ForeignKey(History, models.CASCADE, related_name="lineages", db_index=False)
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="+")
    first = models.TextField()
    parent = models.BigIntegerField(null=True)
    # [configuration, end] of each distant segment.
    distant = models.JSONField(default=list)
    # A short hash of each of its traits, so that the database can look for one.
    traits = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("history", "configuration", name="lineage_is_unique")]
        indexes = [models.Index(fields=["history", "first"], name="lineages_in_order")]


class StoredLoss(models.Model):
    """A `detection.losses.Loss`. People see it as an alert, which outlives it."""

    history = models.ForeignKey(History, models.CASCADE, related_name="losses", db_index=False)
    opened = models.TextField()
    changed = models.TextField()
    # END while it is in force.
    ended = models.TextField()
    # Whether it bears on a pin for as long as that stands.
    waives_pin = models.BooleanField(default=False)
    packed = models.BinaryField()
    ending = models.JSONField(null=True)
    alert = models.ForeignKey(Alert, models.SET_NULL, null=True, related_name="losses")
    # Whether its alert shows it as it now is.
    reconciled = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["history", "ended"], name="losses_by_end")]


class RunValues(models.Model):
    """A run's measurements in one cell. Reading 100 of these is most of a judgement's speed on a wide run."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="packed_values")
    # In the order of the run's layout. `spreads` is empty where the run has none.
    values = models.BinaryField()
    spreads = models.BinaryField()
