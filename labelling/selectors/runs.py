import polars as pl
from django.db.models import TextField
from django.db.models.functions import Cast

from labelling.models.run import Run


def run_frame(run: Run, *, depth: int | None = None) -> pl.DataFrame:
    """Returns a run as `query, document, rank`, down to `depth`, with a query's results together and in
    order.
    """
    rows = run.rankings.order_by("pk").values_list("query", Cast("documents", TextField()))
    rankings = pl.DataFrame(list(rows), schema={"query": pl.String, "document": pl.String}, orient="row")
    documents = pl.col("document").str.json_decode(pl.List(pl.String))
    return (
        rankings.with_columns(documents if depth is None else documents.list.head(depth))
        .with_columns(rank=pl.int_ranges(1, pl.col("document").list.len() + 1, dtype=pl.Int32))
        .explode("document", "rank")
    )
