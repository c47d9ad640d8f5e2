"""What the analysis keeps: each run's judgement, and pinned baselines."""

from django.db import models

from apps.results.models import Run, Track


class Pin(models.Model):
    """Each series' latest value up to a run, as the baseline of that run's track."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="pins")
    author = models.TextField(blank=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class BaselineKind(models.TextChoices):
    LINE = "line"
    FROZEN = "frozen"
    PINNED = "pinned"


class Judgement(models.Model):
    """The figures behind a run's verdict, as they were when it was given."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="judgement")
    # Whether the run could then join a baseline. When that changes, later runs are judged again.
    counted = models.BooleanField()
    baseline_kind = models.CharField(max_length=6, choices=BaselineKind, blank=True)
    # The baseline's latest run, and the most runs that a series had in it.
    baseline_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    baseline_runs = models.PositiveSmallIntegerField(default=0)
    # The sweep that leads the verdict, for lists of runs.
    workload = models.TextField(blank=True)
    metric = models.TextField(blank=True)
    change_pct = models.FloatField(null=True)
    # Packed by apps.analysis.figures, in the order of the run's series' names. It holds no ids.
    figures = models.BinaryField(default=b"")


class Revision(models.Model):
    """Rises with every write that bears on a track's verdicts, so that one computed meanwhile is dropped."""

    track = models.OneToOneField(Track, models.CASCADE, primary_key=True, related_name="+")
    number = models.BigIntegerField(default=0)
