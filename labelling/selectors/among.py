from typing import Any

import orjson
import polars as pl
from django.db import connection
from django.db.models.expressions import RawSQL


def long_list(values: pl.Series) -> RawSQL | list[Any]:
    """Wraps any number of values for an `__in` lookup.

    SQLite limits the number of parameters, so there they travel as one. PostgreSQL hashes a list, where it
    might read a subquery again for every row.
    """
    if connection.vendor == "postgresql":
        return values.to_list()
    return RawSQL("SELECT value FROM json_each(%s)", [orjson.dumps(values.to_list()).decode()])
