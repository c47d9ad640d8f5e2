import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("results", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "track",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="results.track",
                    ),
                ),
                ("number", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="judgement",
                        serialize=False,
                        to="results.run",
                    ),
                ),
                ("counted", models.BooleanField()),
                (
                    "baseline_kind",
                    models.CharField(
                        blank=True,
                        choices=[("line", "Line"), ("frozen", "Frozen"), ("pinned", "Pinned")],
                        max_length=6,
                    ),
                ),
                ("baseline_runs", models.PositiveSmallIntegerField(default=0)),
                ("workload", models.TextField(blank=True)),
                ("metric", models.TextField(blank=True)),
                ("change_pct", models.FloatField(null=True)),
                ("figures", models.BinaryField(default=b"")),
                (
                    "baseline_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="results.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.TextField(blank=True)),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pins", to="results.run"
                    ),
                ),
            ],
        ),
    ]
