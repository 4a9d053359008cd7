"""Brings a database up to date."""

from django.apps import apps
from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor


def migrate(alias: str) -> None:
    executor = MigrationExecutor(connections[alias])
    if not (plan := executor.migration_plan(executor.loader.graph.leaf_nodes())):
        return
    if executor.loader.applied_migrations:
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
        return
    # An empty database gets today's tables at once. Replaying every migration takes ten times as long.
    executor.recorder.ensure_schema()
    with connections[alias].schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
        for migration, _ in plan:
            executor.recorder.record_applied(migration.app_label, migration.name)
