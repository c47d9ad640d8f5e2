"""Gives the runs of an earlier release their places. Their verdicts and alerts stay as they are until their
track next has work, which begins with a silent replay."""

from datetime import UTC, datetime, timedelta

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

BATCH = 5000


def place_runs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    runs, last = apps.get_model("results", "Run").objects.order_by("id"), 0
    while rows := list(runs.filter(id__gt=last).values_list("id", "started_at")[:BATCH]):
        places = [
            (f"{(started_at - datetime.min.replace(tzinfo=UTC)) // timedelta(microseconds=1):018}" * 3, id_)
            for id_, started_at in rows
        ]
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE results_run SET place = %s, placed = TRUE WHERE id = %s", places)
        last = rows[-1][0]
    apps.get_model("results", "Track").objects.update(needs_replay=True)
    apps.get_model("results", "Metric").objects.update(configured=True)
    apps.get_model("alerts", "Alert").objects.filter(onset="drift").update(last_suspect=F("opened_by"))


class Migration(migrations.Migration):
    dependencies = [("judging", "0001_replay"), ("results", "0007_replay")]

    operations = [migrations.RunPython(place_runs)]
