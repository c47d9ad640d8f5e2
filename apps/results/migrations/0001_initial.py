import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Configuration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tags", models.JSONField()),
                ("fingerprint", models.CharField(max_length=32)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="children",
                        to="results.configuration",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="configurations",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Layout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=32, unique=True)),
                ("series_ids", models.BinaryField()),
                (
                    "configuration",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="layouts",
                        to="results.configuration",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Metric",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("unit", models.TextField(blank=True)),
                ("better", models.CharField(blank=True, max_length=6)),
                ("min_effect_pct", models.FloatField(default=2.0)),
                ("alerts", models.BooleanField(default=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="metrics",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("started_at", models.DateTimeField()),
                ("time_stated", models.BooleanField(default=True)),
                ("commit", models.TextField(blank=True)),
                ("branch", models.TextField(blank=True)),
                ("format", models.TextField()),
                ("facts", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("content_hash", models.CharField(max_length=32)),
                ("notify", models.BooleanField(default=True)),
                ("excluded", models.BooleanField(default=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("regression", "Regression"),
                            ("improvement", "Improvement"),
                            ("no_change", "No Change"),
                            ("inconclusive", "Inconclusive"),
                            ("pending", "Pending"),
                            ("no_baseline", "No Baseline"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=12,
                    ),
                ),
                ("analysed_at", models.DateTimeField(null=True)),
                (
                    "configuration",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="results.configuration",
                    ),
                ),
                (
                    "layout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="results.layout",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.TextField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notes", to="results.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("workload", models.TextField()),
                ("concurrency", models.PositiveIntegerField(null=True)),
                (
                    "metric",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="series",
                        to="results.metric",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run", "series", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("value", models.FloatField()),
                ("stddev", models.FloatField(null=True)),
                ("resolution", models.FloatField(null=True)),
                ("n", models.IntegerField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="results.run",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="results.series",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Timeline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("workload", models.TextField()),
                ("concurrency", models.PositiveIntegerField(null=True)),
                ("seconds", models.JSONField()),
                ("metrics", models.JSONField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="timelines",
                        to="results.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Track",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tags", models.JSONField()),
                ("fingerprint", models.CharField(max_length=32)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracks",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="track",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="results.track",
            ),
        ),
        migrations.AddField(
            model_name="layout",
            name="track",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="results.track"
            ),
        ),
        migrations.AddField(
            model_name="configuration",
            name="track",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="configurations", to="results.track"
            ),
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("received_at", models.DateTimeField()),
                ("content", models.BinaryField(null=True)),
                ("files", models.JSONField(default=list)),
                ("idempotency_key", models.TextField(blank=True)),
                ("request_hash", models.CharField(blank=True, max_length=32)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="results.upload"
            ),
        ),
        migrations.AddConstraint(
            model_name="metric",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("name"), name="metric_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="series",
            constraint=models.UniqueConstraint(
                models.F("metric"), models.F("workload"), models.F("concurrency"), name="series_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="series",
            constraint=models.UniqueConstraint(
                models.F("metric"),
                models.F("workload"),
                condition=models.Q(("concurrency", None)),
                name="plain_series_is_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="track",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("fingerprint"), name="track_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="configuration",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("fingerprint"), name="configuration_is_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(models.F("project"), models.F("received_at"), name="uploads_by_age"),
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(
                models.F("project"),
                models.F("idempotency_key"),
                condition=models.Q(("idempotency_key", ""), _negated=True),
                name="key_is_unique",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "started_at", "id"], name="runs_of_project"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["track", "started_at", "id"], name="runs_of_track"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["configuration", "started_at", "id"], name="runs_of_configuration"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["layout", "started_at", "id"], name="runs_of_layout"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("analysed_at", None)),
                fields=["track", "started_at", "id"],
                name="pending_runs",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "content_hash"], name="runs_by_content"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "commit"], name="runs_by_commit"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "branch", "started_at", "id"], name="runs_by_branch"),
        ),
    ]
