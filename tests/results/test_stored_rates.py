from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from apps.projects.creation import ensure_project


def test_the_upgrade_turns_round_a_rate_that_was_taken_for_a_time(db):
    metrics = ensure_project("lab").metrics
    for name in ("ops_per_ms", "errors_per_ms", "latency_ms"):
        metrics.create(name=name, unit="ms", better="lower")
    migration = import_module("apps.results.migrations.0003_rates_are_better_higher")
    migration.turn_rates_round(apps, SimpleNamespace(connection=connection))
    assert list(metrics.order_by("id").values_list("unit", "better")) == [
        ("1/ms", "higher"),
        ("1/ms", "lower"),
        ("ms", "lower"),
    ]
