"""A backup is one SQLite file, whichever database it came from, and can be restored into either."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.loader import MigrationLoader

from core.disk import is_disk_full
from core.errors import BadInput, Refused
from labelling.models.project import Project
from qrelgate.backups.tables import copy_tables, stored_models

ALIAS = "backup"


def back_up(*, path: Path, on_table: Callable[[str], None]) -> None:
    """Safe while the server runs. The file appears only when it is whole."""
    if path.exists():
        raise BadInput("This file exists already. Choose another name.", file=str(path))
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".qrelgate-") as folder:
            draft = Path(folder, path.name).absolute()
            draft.touch(mode=0o600)
            if connection.vendor == "sqlite":
                connection.cursor().execute("VACUUM INTO %s", [str(draft)])
            else:
                with _attached(draft):
                    copy_tables(DEFAULT_DB_ALIAS, ALIAS, on_table)
            draft.rename(path)
    except OSError as error:
        raise BadInput(f"Can't write it: {error.strerror}.", file=str(path)) from error


def restore(*, path: Path, on_table: Callable[[str], None]) -> None:
    """Fill an empty installation from a backup, which is left as it is."""
    if User.objects.exists() or Project.objects.exists():
        raise Refused(
            "This installation has accounts or projects, and a restore never overwrites them. "
            "Point QRELGATE_HOME at a new folder, or DATABASE_URL at an empty database."
        )
    # A backup from an older version has to be migrated, so this works on a copy.
    with TemporaryDirectory(dir=settings.HOME, prefix="restore-") as folder:
        copy = Path(folder, "backup.sqlite3")
        _copy_checked(path, copy)
        with _attached(copy), transaction.atomic():
            for model in stored_models():
                model._base_manager.all().delete()
            copy_tables(ALIAS, DEFAULT_DB_ALIAS, on_table)
    connection.cursor().execute("ANALYZE")


def _copy_checked(path: Path, copy: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as backup:
            applied = set(backup.execute("SELECT app, name FROM django_migrations"))
            backup.execute("VACUUM INTO ?", [str(copy)])
    except sqlite3.DatabaseError as error:
        if is_disk_full(error):
            raise
        raise BadInput(f"This isn't a whole qrelgate backup ({error}).", file=path.name) from error
    if ("labelling", "0001_initial") not in applied or applied - set(MigrationLoader(None).graph.nodes):
        raise BadInput("This is from another program, or from a newer qrelgate.", file=path.name)


@contextmanager
def _attached(path: Path) -> Iterator[None]:
    """The file as a second, migrated database."""
    given = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}}
    connections[ALIAS] = DatabaseWrapper(connections.configure_settings(given)[DEFAULT_DB_ALIAS], ALIAS)
    try:
        connections.settings[ALIAS] = connections[ALIAS].settings_dict
        call_command("migrate", database=ALIAS, verbosity=0, skip_checks=True)
        yield
    finally:
        connections[ALIAS].close()
        del connections[ALIAS], connections.settings[ALIAS]
