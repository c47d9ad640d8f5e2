"""What was measured, on what, and when."""

from functools import cached_property
from urllib.parse import quote

from django.db import models

from apps.detection.order import Position
from apps.projects.models import Project

FINGERPRINT_CHARS = 32


class Track(models.Model):
    """The configurations that differ only in moving tags. Its row is the lock that analysis takes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tracks", db_index=False)
    tags = models.JSONField()
    fingerprint = models.CharField(max_length=FINGERPRINT_CHARS)
    # Rises with every write that bears on its verdicts, so that one worked out meanwhile is dropped.
    revision = models.BigIntegerField(default=0)
    # Whether its verdicts came with an upgrade or an import, without what a replay needs to go on from them.
    needs_replay = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("project", "fingerprint", name="track_is_unique")]


class Configuration(models.Model):
    """One exact set of tags."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="configurations", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="configurations")
    tags = models.JSONField()
    fingerprint = models.CharField(max_length=FINGERPRINT_CHARS)

    class Meta:
        constraints = [models.UniqueConstraint("project", "fingerprint", name="configuration_is_unique")]


class Metric(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="metrics", db_index=False)
    name = models.TextField()
    unit = models.TextField(blank=True)
    # "higher", "lower", or empty where the direction is unknown.
    better = models.CharField(max_length=6, blank=True)
    min_effect_pct = models.FloatField(default=2.0)
    alerts = models.BooleanField(default=True)
    # Whether someone has changed its settings. It then outlives its last run.
    configured = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("project", "name", name="metric_is_unique")]


class Series(models.Model):
    """Workload, metric and concurrency."""

    # Four bytes, like a run's id: both stand in every measurement and in its index.
    id = models.AutoField(primary_key=True)
    metric = models.ForeignKey(Metric, models.CASCADE, related_name="series", db_index=False)
    workload = models.TextField()
    concurrency = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("metric", "workload", "concurrency", name="series_is_unique"),
            models.UniqueConstraint(
                "metric", "workload", condition=models.Q(concurrency=None), name="plain_series_is_unique"
            ),
        ]


class Layout(models.Model):
    """The list of series that some runs of a configuration measure.

    A nightly job measures the same series every night, so an upload finds all their ids in one row, and
    a reader finds the runs that hold a series without a second index on the measurements.
    """

    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="layouts")
    # The configuration's, repeated here because this is the one row that an upload locks and reads.
    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    # Of the project, the tags and the series' names.
    fingerprint = models.CharField(max_length=FINGERPRINT_CHARS, unique=True)
    # Little-endian 32-bit integers, in the order of the sorted names.
    series_ids = models.BinaryField()


class Upload(models.Model):
    """One request that stored runs, with its files."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads", db_index=False)
    received_at = models.DateTimeField()
    # The files, compressed and with secrets removed; null once they are past the project's retention.
    content = models.BinaryField(null=True)
    # [name, size] of each file in `content`.
    files = models.JSONField(default=list)
    idempotency_key = models.TextField(blank=True)
    request_hash = models.CharField(max_length=FINGERPRINT_CHARS, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project", "idempotency_key", condition=~models.Q(idempotency_key=""), name="key_is_unique"
            )
        ]
        indexes = [models.Index("project", "received_at", name="uploads_by_age")]


class Study(models.Model):
    """A named set of runs that stands outside every history."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies", db_index=False)
    name = models.TextField()
    title = models.TextField(blank=True)
    # Markdown, which may hold the site's charts by their addresses.
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "name", name="study_is_unique")]

    def get_absolute_url(self) -> str:
        return f"{self.project.get_absolute_url()}studies/{quote(self.name, safe='')}/"


class Bisection(models.Model):
    """A search for the commit that caused a loss. Its runs stand outside every history."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="bisections")
    created_at = models.DateTimeField(auto_now_add=True)
    alert = models.ForeignKey("alerts.Alert", models.SET_NULL, null=True, related_name="bisections")
    good = models.TextField(default="")
    # Oldest first. They follow the good one, whose place is 0, and end with a bad one.
    commits = models.JSONField(default=list)
    # Whether the good commit may be asked for too.
    check_good = models.BooleanField(default=False)
    max_runs = models.PositiveIntegerField(null=True)
    # Where the loss showed: the tags, the metric with its settings then, and each [workload, concurrency].
    tags = models.JSONField(default=dict)
    metric = models.TextField(default="")
    better = models.CharField(max_length=6, default="")
    min_effect_pct = models.FloatField(default=2.0)
    points = models.JSONField(default=list)
    # Each point's values up to the good commit and from the bad one on: {"before": rows, "after": rows}.
    history = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    # The places of the commits that cannot be measured.
    skipped = models.JSONField(default=list)

    # The rest is its latest step, which it took when it had this many runs.
    runs_seen = models.PositiveIntegerField(default=0)
    next_place = models.PositiveIntegerField(null=True)
    # Empty while it goes on.
    ending = models.CharField(max_length=10, blank=True, default="")
    # [place, probability] of the commits that are likeliest to be the cause.
    likeliest = models.JSONField(default=list)
    summary = models.TextField(default="")

    def get_absolute_url(self) -> str:
        return f"{self.project.get_absolute_url()}bisections/{self.id}/"

    @cached_property
    def all_commits(self) -> list[str]:
        """By their places."""
        return [self.good, *self.commits]


# The runs that may be part of a history.
IN_HISTORY = models.Q(study=None, bisection=None)


class RunVerdict(models.TextChoices):
    REGRESSION = "regression"
    IMPROVEMENT = "improvement"
    NO_CHANGE = "no_change"
    INCONCLUSIVE = "inconclusive"
    PENDING = "pending"
    NO_BASELINE = "no_baseline"
    FAILED = "failed"


class Run(models.Model):
    """One upload's results for one configuration. A history orders runs by `place`, then by `id`."""

    id = models.AutoField(primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="runs", db_index=False)
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="runs", db_index=False)
    layout = models.ForeignKey(Layout, models.CASCADE, related_name="runs", db_index=False)
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="runs")
    # Where the upload was a folder: the places of this run's own among its files.
    file_numbers = models.JSONField(null=True)
    started_at = models.DateTimeField()
    # See apps.detection.order. Until the run is `placed`, this takes no account of other runs.
    place = models.TextField(default="")
    placed = models.BooleanField(default=False)
    # False where `started_at` is merely the time of the upload.
    time_stated = models.BooleanField(default=True)
    commit = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    committed_at = models.DateTimeField(null=True)
    # For a run of a branch: its merge base, and the branch that it is to be merged into.
    base_commit = models.TextField(blank=True, default="")
    base_committed_at = models.DateTimeField(null=True)
    base_branch = models.TextField(blank=True, default="")
    study = models.ForeignKey(Study, models.RESTRICT, null=True, related_name="runs")
    # A study's runs of one round ran side by side.
    round = models.PositiveIntegerField(null=True)
    bisection = models.ForeignKey(Bisection, models.RESTRICT, null=True, related_name="runs")
    format = models.TextField()
    facts = models.JSONField(default=dict)
    # {workload: [kind, options]}: the work that a tool did under each plain name. See `stored_work.py`.
    works = models.JSONField(default=dict)
    # What reading the upload warned of, each {code, message}.
    warnings = models.JSONField(default=list)
    content_hash = models.CharField(max_length=FINGERPRINT_CHARS)
    notify = models.BooleanField(default=True)
    excluded = models.BooleanField(default=False)
    verdict = models.CharField(max_length=12, choices=RunVerdict, default=RunVerdict.PENDING)
    # Null while the run waits for analysis: these rows are the queue.
    analysed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            *(
                models.Index(fields=[owner, "started_at", "id"], name=f"runs_of_{owner}")
                for owner in ("project", "track", "configuration")
            ),
            *(
                models.Index(fields=[owner, "place", "id"], name=f"places_in_{owner}")
                for owner in ("track", "configuration", "layout")
            ),
            models.Index(
                fields=["track", "started_at", "id"],
                condition=models.Q(analysed_at=None),
                name="pending_runs",
            ),
            models.Index(fields=["track"], condition=models.Q(placed=False), name="unplaced_runs"),
            models.Index(
                fields=["track", "started_at"], condition=models.Q(committed_at=None), name="undated_runs"
            ),
            models.Index(fields=["project", "content_hash"], name="runs_by_content"),
            models.Index(fields=["project", "commit"], name="runs_by_commit"),
            models.Index(fields=["project", "branch", "started_at", "id"], name="runs_by_branch"),
        ]

    def get_absolute_url(self) -> str:
        return f"{self.project.get_absolute_url()}runs/{self.id}/"


def history_runs(project: Project, history: str, track_id: int) -> models.QuerySet[Run]:
    """A track's runs of the main branch, or of one tracked branch, with those that are excluded."""
    return Run.objects.filter(IN_HISTORY, track=track_id, branch__in=project.branches_of(history))


def runs_from(position: Position, prefix: str = "") -> models.Q:
    """The filter for the runs at and after a position. `prefix` leads from another model to its run."""
    place, id_ = f"{prefix}place", f"{prefix}id"
    later = models.Q((f"{place}__gt", position.place)) | models.Q((f"{id_}__gte", position.run_id))
    return models.Q((f"{place}__gte", position.place)) & later


def runs_before(position: Position) -> models.Q:
    earlier = models.Q(place__lt=position.place) | models.Q(id__lt=position.run_id)
    return models.Q(place__lte=position.place) & earlier


class Measurement(models.Model):
    """The only large table: it has one index, and a null takes no room."""

    pk = models.CompositePrimaryKey("run", "series")
    run = models.ForeignKey(Run, models.CASCADE, related_name="measurements", db_index=False)
    # Without an index, a constraint would make deleting one series read this whole table.
    series = models.ForeignKey(
        Series, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    value = models.FloatField()
    stddev = models.FloatField(null=True)
    # The smallest step that the tool can show, in the metric's unit.
    resolution = models.FloatField(null=True)
    # Null where a spread came without the number of repeats.
    n = models.IntegerField(null=True)


class Timeline(models.Model):
    """A tool's progress reports during one repeat of one point."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="timelines")
    workload = models.TextField()
    concurrency = models.PositiveIntegerField(null=True)
    seconds = models.JSONField()
    # {metric: a value, or null, for each of `seconds`}
    metrics = models.JSONField()
    # The standard deviation of the rate after the warm-up, as a percentage of its mean.
    variation_pct = models.FloatField(null=True)


class Note(models.Model):
    """What someone wrote about a run; it shows on the histories that the run is part of."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="notes")
    author = models.TextField()
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Attachment(models.Model):
    """Any file beside a run, such as a flame graph."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="attachments", db_index=False)
    name = models.TextField()
    size = models.BigIntegerField()
    # Compressed, and with secrets removed if it is text.
    content = models.BinaryField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint("run", "name", name="attachment_is_unique")]

    def get_absolute_url(self) -> str:
        run = f"/api/v1/projects/{self.run.project.slug}/runs/{self.run_id}"
        return f"{run}/attachments/{quote(self.name, safe='')}"


class TableReading(models.Model):
    """The fields that a table with this header was last uploaded with."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="table_readings", db_index=False)
    # A short hash of each column's header, and one of them all.
    headers = models.JSONField()
    fingerprint = models.CharField(max_length=FINGERPRINT_CHARS)
    # Those that say how to read the table.
    fields = models.JSONField()
    # Those that say what it is of, such as the workload and tags.
    labels = models.JSONField()
    changed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint("project", "fingerprint", name="table_reading_is_unique")]
