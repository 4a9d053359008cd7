import atexit
import os
from typing import TYPE_CHECKING

from core.disk import is_disk_full
from core.errors import Failure

if TYPE_CHECKING:
    from calibration.models.judge import Judge
    from labelling.models.project import Project

# Any number will do for PostgreSQL's lock, so long as every machine uses the same.
_MIGRATION_LOCK = 0x7172656C


def open_database() -> None:
    """Starts Django, and creates or migrates the database. Models can be imported only after this."""
    import django
    from django.apps import apps
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError, connections

    if apps.ready:
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "qrelgate.settings"
    try:
        django.setup()
        # Closing the last connection folds SQLite's log into its one file.
        atexit.register(connections.close_all)
        _migrate()
    except ImproperlyConfigured as error:
        raise Failure(str(error)) from error
    except (DatabaseError, OSError) as error:
        if is_disk_full(error):
            raise
        by_url = isinstance(error, DatabaseError) and os.environ.get("DATABASE_URL")
        place = "the database at DATABASE_URL" if by_url else "the data folder (QRELGATE_HOME)"
        raise Failure(f"Can't use {place}: {str(error).strip()}") from error


def open_project(slug: str) -> "Project":
    open_database()
    from labelling.selectors.projects import get_project

    return get_project(slug)


def open_judge(project: str, name: str) -> "Judge":
    found = open_project(project)
    from calibration.selectors.judges import get_judge

    return get_judge(found, name)


def _migrate() -> None:
    """One process at a time, since a server and its workers often start together."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    with FileLock(settings.HOME / "migrate.lock"), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
