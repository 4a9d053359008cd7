"""Moves rows and ids between the database and data frames."""

from typing import Any

import orjson
import polars as pl
from django.db import connection
from django.db.models import Aggregate, QuerySet, TextField
from django.db.models.expressions import RawSQL

Column = tuple[str, type[pl.DataType]]


class JsonArray(Aggregate):
    """Gathers a column into the text of a JSON array."""

    function = "json_group_array"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="json_agg(%(expressions)s)::text")


def frame_of(rows: QuerySet[Any], **columns: Column) -> pl.DataFrame:
    """Reads `name=(lookup, type)` columns into a frame, in no set order. Not meant for documents' text.

    The database gathers each column into one JSON array, which is quicker than a Python tuple for each row.
    """
    arrays = rows.aggregate(**{f"{name}_array": JsonArray(lookup) for name, (lookup, _) in columns.items()})
    return pl.DataFrame(
        pl.Series(name, orjson.loads(arrays[f"{name}_array"] or "[]"), kind)
        for name, (_, kind) in columns.items()
    )


def long_list(values: pl.Series) -> RawSQL | list[Any]:
    """Wraps any number of values for an `__in` lookup.

    SQLite limits the number of parameters, so there they travel as one. PostgreSQL hashes a list, where it
    might read a subquery again for every row.
    """
    if connection.vendor == "postgresql":
        return values.to_list()
    return RawSQL("SELECT value FROM json_each(%s)", [orjson.dumps(values.to_list()).decode()])
