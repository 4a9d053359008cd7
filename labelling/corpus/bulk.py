"""Writes many rows quickly, in batches that don't keep annotators waiting.

It uses SQL because the ORM makes an object of each row. In `benchmarks.orm`, `bulk_create` takes about
13 times as long, `delete` 60 times and `bulk_update` 100 times.
"""

from collections.abc import Iterator
from typing import Any

import polars as pl
from django.db import connection, models, transaction

from core.frames import long_list
from core.planner import analyze_if_stale
from labelling.queue.pacing import write_batches

STATEMENT_VALUES = 2000


def batches(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    return (frame[part] for part in write_batches(frame.height))


def insert_rows(model: type[models.Model], frame: pl.DataFrame, **same: object) -> None:
    """Inserts a frame's rows, skipping those that are already there.

    Columns are named as in the table, and `same` gives values that every row shares.
    """
    names = [*frame.columns, *same]
    quote = connection.ops.quote_name
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, names))}) VALUES "
    row = f"({', '.join(['%s'] * len(names))})"
    for batch in batches(frame):
        values: list[Any] = [None] * (batch.height * len(names))
        columns = [
            *(column.to_list() for column in batch),
            *([value] * batch.height for value in same.values()),
        ]
        for place, column in enumerate(columns):
            values[place :: len(names)] = column
        step = STATEMENT_VALUES // len(names) * len(names)
        with transaction.atomic(), connection.cursor() as cursor:
            for offset in range(0, len(values), step):
                part = values[offset : offset + step]
                cursor.execute(
                    f"{start}{','.join([row] * (len(part) // len(names)))} ON CONFLICT DO NOTHING", part
                )
    if frame.height:
        analyze_if_stale(model._base_manager.filter(**{k: v for k, v in same.items() if k.endswith("_id")}))


def update_rows(model: type[models.Model], column: str, rows: list[tuple[Any, ...]]) -> None:
    """Sets a column from rows of `(value, id)`."""
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {quote(column)} = %s WHERE id = %s", rows
        )


def delete_rows(model: type[models.Model], keys: list[Any]) -> int:
    """Deletes rows that nothing refers to any more, and returns how many there were."""
    quote, pk = connection.ops.quote_name, model._meta.pk
    where = f"{quote(str(pk.column))} IN ({', '.join(['%s'] * len(keys))})"
    with connection.cursor() as cursor:
        values = [pk.get_db_prep_value(key, connection) for key in keys]
        cursor.execute(f"DELETE FROM {quote(model._meta.db_table)} WHERE {where}", values)
        return int(cursor.rowcount)


def update_column(model: type[models.Model], frame: pl.DataFrame, name: str) -> None:
    """Sets a column of few distinct values from a frame of `id` and that column."""
    for batch in batches(frame.sort(name, "id")):
        with transaction.atomic():
            for (value,), rows in batch.group_by(name):
                model._default_manager.filter(pk__in=long_list(rows["id"])).update(**{name: value})
