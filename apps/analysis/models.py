"""What the analysis keeps: each run's judgement, and pinned baselines."""

from django.db import models

from apps.results.models import Run


class Pin(models.Model):
    """Each series' latest value up to a run, as the baseline of that run's track."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="pins")
    author = models.TextField(blank=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # When a newer pin took its place. It still holds for the runs that arrived before then.
    replaced_at = models.DateTimeField(null=True)


class BaselineKind(models.TextChoices):
    LINE = "line"
    FROZEN = "frozen"
    PINNED = "pinned"


class BaseMatch(models.TextChoices):
    """How the place was found at which a side branch left its target."""

    COMMIT = "commit"
    DATE = "date"
    NOW = "now"


class Judgement(models.Model):
    """The figures behind a run's verdict, as they were when it was given."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="judgement")
    baseline_kind = models.CharField(max_length=6, choices=BaselineKind, blank=True)
    # The baseline's latest run, and the most runs that a series had in it.
    baseline_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    baseline_runs = models.PositiveSmallIntegerField(default=0)
    # Empty but for a run of a side branch.
    base_match = models.CharField(max_length=6, choices=BaseMatch, blank=True, default="")
    # As in `text.basis.Basis`.
    pooled = models.BooleanField(default=False)
    shared = models.FloatField(null=True)
    repeats = models.PositiveSmallIntegerField(default=1)
    watched = models.BooleanField(default=False)
    # The sweep that leads the verdict, for lists of runs.
    workload = models.TextField(blank=True)
    metric = models.TextField(blank=True)
    change_pct = models.FloatField(null=True)
    # Packed by apps.analysis.figures, in the order of the run's series' names. It holds no ids.
    figures = models.BinaryField(default=b"")
    # Of a wide run: what a report says of `figures`, from `figures.pack_brief`.
    brief = models.BinaryField(default=b"")


class SweepBaseline(models.Model):
    """What some sweeps of a run were judged against, where that was not the same for all."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="sweep_baselines")
    kind = models.CharField(max_length=6, choices=BaselineKind)
    baseline_run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    # [workload, metric] of each.
    sweeps = models.JSONField()
