"""Copies every row from one database to another, of either kind, in constant memory."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management.color import no_style
from django.db import DataError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BinaryField, Model

from core.errors import BadInput


def stored_models() -> list[type[Model]]:
    """One for each table, but for the two that `migrate` fills by itself."""
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model not in (ContentType, Permission) and not model._meta.proxy]


def copy_tables(source: str, target: str, on_table: Callable[[str], None]) -> None:
    """The target gets the source as it was at one moment, or nothing."""
    reader, writer = connections[source], connections[target]
    with transaction.atomic(source), transaction.atomic(target), writer.cursor() as cursor:
        if reader.vendor == "postgresql":
            reader.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        for model in stored_models():
            on_table(model._meta.db_table)
            fields = [field for field in model._meta.concrete_fields if not field.generated]
            try:
                with writer.wrap_database_errors:
                    _insert(writer, model, fields, _rows(reader, writer, model, fields))
            except DataError as error:
                raise BadInput(f"A row of {model._meta.db_table} can't be stored: {error}") from error
        for statement in writer.ops.sequence_reset_sql(no_style(), stored_models()):
            cursor.execute(statement)


def _rows_at_once(fields: Sequence[Any]) -> int:
    """Binary rows are parts of uploads, of megabytes each."""
    return 2 if any(isinstance(field, BinaryField) for field in fields) else 500


def _rows(
    reader: BaseDatabaseWrapper, writer: BaseDatabaseWrapper, model: type[Model], fields: Sequence[Any]
) -> Iterator[Sequence[Any]]:
    rows = model._base_manager.using(reader.alias).order_by().values_list(*(f.attname for f in fields))
    if reader.vendor == writer.vendor == "sqlite":
        # The values are already as the target stores them, and converting them takes most of the time.
        with reader.cursor() as cursor:
            yield from cursor.execute(*rows.query.sql_with_params())
        return
    for row in rows.iterator(_rows_at_once(fields)):
        yield [field.get_db_prep_save(value, writer) for field, value in zip(fields, row, strict=True)]


def _insert(
    writer: BaseDatabaseWrapper, model: type[Model], fields: Sequence[Any], rows: Iterator[Sequence[Any]]
) -> None:
    quoted = writer.ops.quote_name
    table = f"{quoted(model._meta.db_table)} ({', '.join(quoted(field.column) for field in fields)})"
    with writer.cursor() as cursor:
        if writer.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            statement = f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})"
            # Django's executemany would keep every row of an iterator until the end.
            while batch := list(islice(rows, _rows_at_once(fields))):
                cursor.executemany(statement, batch)
