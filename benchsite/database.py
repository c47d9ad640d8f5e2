"""Gets the database ready for a process that is starting."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from apps.worker.locks import site_lock


def migrate() -> None:
    """Apply the migrations that are missing, if any. Processes that start together take turns."""
    with site_lock("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
