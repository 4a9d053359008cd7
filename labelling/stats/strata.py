"""Samples the head, torso and tail of a query log."""

import random

import polars as pl

STRATA = ("head", "torso", "tail")


def with_strata(log: pl.DataFrame) -> pl.DataFrame:
    """Adds `stratum` to `text, searches`: from the most searched down, each has a third of the searches.

    Queries that were searched equally often stay together, and those searched least are always the tail.
    """
    searches = pl.col("searches")
    log = log.sort("searches", "text", descending=[True, False]).with_columns(
        ahead=searches.cum_sum() - searches
    )
    ahead = pl.col("ahead").min().over("searches")
    third = pl.when(searches == searches.min()).then(2).otherwise(ahead * 3 // searches.sum())
    stratum = third.replace_strict(range(3), STRATA, return_dtype=pl.String)
    return log.select("text", "searches", stratum=stratum)


def sample_strata(log: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    """Draws equally many queries from each stratum, at random.

    If a stratum is too small, the others make up the rest.
    """
    chance, drawn = random.Random(seed), []
    strata = sorted((log.filter(stratum=name) for name in STRATA), key=len)
    for place, stratum in enumerate(strata):
        share = min(stratum.height, size // (len(strata) - place))
        drawn.append(stratum[chance.sample(range(stratum.height), share)] if share else stratum.clear())
        size -= share
    return pl.concat(drawn).sort("searches", "text", descending=[True, False])
