from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def turn_rates_round(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Release 0.1.0 took `ops_per_ms` for a time, and stored it with that unit."""
    metrics = apps.get_model("results", "Metric").objects.using(schema_editor.connection.alias)
    costs = r"(^|_)(errors?|failures?|failed|timeouts?|reconnects?|retries|misses|[num]s|sec|seconds)_"
    for suffix, unit in (("ms", "ms"), ("us", "µs"), ("ns", "ns")):
        rates = metrics.filter(name__endswith=f"_per_{suffix}", unit=unit)
        rates.filter(better="lower").exclude(name__regex=costs).update(better="higher")
        rates.update(unit=f"1/{unit}")


class Migration(migrations.Migration):
    dependencies = [("results", "0002_branches_and_studies")]

    operations = [migrations.RunPython(turn_rates_round, migrations.RunPython.noop)]
