"""Refreshes PostgreSQL's statistics after a bulk write.

The planner takes a project that its statistics don't cover for one row. It then joins the project's tables
row against row, which takes minutes where a second would do. Autovacuum comes a minute late, and never for a
project that is small beside the others.
"""

from typing import Any

import orjson
from django.db import connection
from django.db.models import QuerySet

# Any plan is quick on so few rows, and from so many on, the planner avoids the slow ones.
FEW_ROWS, MANY_ROWS = 50, 1000
TIMES_TOO_LOW = 10


def analyze_if_stale(rows: QuerySet[Any]) -> None:
    """Analyses the table if PostgreSQL expects far too few of these rows. Call it after a bulk write."""
    if connection.vendor != "postgresql":
        return
    expected = orjson.loads(rows.explain(format="json"))[0]["Plan"]["Plan Rows"]
    if expected < MANY_ROWS and rows[max(FEW_ROWS, TIMES_TOO_LOW * expected) :].exists():
        with connection.cursor() as cursor:
            # Waiting for another transaction's ANALYZE could deadlock.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(rows.model._meta.db_table)}")
