"""Orders a run's results as trec_eval does."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

RISES = 10


def ranked(results: pl.DataFrame) -> pl.DataFrame:
    """Turns `query, document, score` into `query, document, rank`: by score, then by id, both descending.

    Runs nearly always come in order of score, so only the results that tie are sorted.
    """
    queries, lengths = results["query"].rle().struct.unnest().select("value", pl.col("len").cast(pl.Int32))
    sizes, score = lengths.to_numpy(), results["score"].to_numpy()
    rank = np.arange(1, len(score) + 1, dtype=np.int32)
    rank -= (sizes.cumsum(dtype=np.int32) - sizes).repeat(sizes)
    same_query = rank[1:] > 1
    if not queries.is_unique().all() or (same_query & (score[1:] > score[:-1])).any():
        rows = results.select("query", "document", "score").with_row_index("row")
        first_seen = pl.col("row").min().over("query")
        return ranked(rows.sort(first_seen, "score", descending=[False, True]))
    ties_with_next = same_query & (score[1:] == score[:-1])
    documents = _untied(results["document"], ties_with_next) if ties_with_next.any() else results["document"]
    return results.select("query", document=documents, rank=pl.Series(rank))


def lists_lowest_first(results: pl.DataFrame) -> bool:
    """Returns whether the first queries' scores only ever rise, as distances and ranks do."""
    start = results.head(1000)
    steps = start["score"].diff().filter(start["query"] == start["query"].shift())
    return (steps > 0).sum() >= RISES and not (steps < 0).any()


def _untied(documents: pl.Series, ties_with_next: NDArray[np.bool_]) -> pl.Series:
    ties_with_last = np.append(False, ties_with_next)
    places = np.flatnonzero(ties_with_last | np.append(ties_with_next, False))
    ties = pl.DataFrame(
        {"tie": (~ties_with_last[places]).cumsum(), "id": documents.gather(places), "place": places}
    )
    order = np.arange(len(documents), dtype=np.uint32)
    order[places] = ties.sort("tie", "id", descending=[False, True])["place"].to_numpy()
    return documents.gather(order)
