"""Scores dated runs query by query, and tests each against its system's run before."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from evaluation.scoring.collection import Collection, Flags, Floats
from evaluation.scoring.comparison import interval, tally
from evaluation.scoring.measures import score
from evaluation.scoring.metrics import Metric
from evaluation.scoring.significance import paired_test

ALPHA = 0.05
# One row for each run and labelled query.
SCORES = pl.Schema(
    {
        "run": pl.Int64,
        "query": pl.String,
        "score": pl.Float64,
        # Counts of its top results: all, those with no label, and those that only the judge labelled.
        "results": pl.Int32,
        "holes": pl.Int32,
        "by_judge": pl.Int32,
        # The score on the judge's labels alone. Null where people graded a result and the judge didn't.
        "judge_alone": pl.Float64,
        # The score if its own holes had the top grade.
        "highest": pl.Float64,
        # The change from the run before, if the holes favoured that run, and if they favoured this one.
        "least_change": pl.Float64,
        "most_change": pl.Float64,
    }
)


def score_runs(
    collection: Collection, before: Mapping[str, str], metric: Metric, top_grade: int
) -> pl.DataFrame:
    """Returns `SCORES`. The collection's systems are runs' ids, and `before` names the run before each."""
    grades, hole = collection.grades, collection.hole
    tops = {run: results.top(metric.depth) for run, results in collection.systems.items()}
    scores = {run: score(results, grades, metric) for run, results in collection.systems.items()}
    holes = {run: top.where(hole[top.pair]) for run, top in tops.items()}
    ungraded = ~hole & np.isnan(collection.judge.of_pair)

    def scored_with(filled: Any, *runs: str) -> list[Floats]:
        if not len(filled):
            return [scores[run] for run in runs]
        of_pair = grades.of_pair.copy()
        of_pair[filled] = top_grade
        hopeful = grades.replaced(of_pair)
        return [score(collection.systems[run], hopeful, metric) for run in runs]

    def lead(favoured: str, other: str) -> Floats:
        """favoured − other, if each hole that `favoured` ranks higher had the top grade."""
        own, others_rank = holes[favoured], np.full(len(hole), np.iinfo(np.int32).max, np.int32)
        others_rank[holes[other].pair] = holes[other].rank
        ahead, behind = scored_with(own.pair[own.rank < others_rank[own.pair]], favoured, other)
        return ahead - behind

    def rows(run: str) -> pl.DataFrame:
        top, earlier = tops[run], before.get(run, run)
        alone = score(collection.systems[run], collection.judge, metric)
        columns = {
            "run": np.full(grades.queries, int(run)),
            "query": collection.queries,
            "score": scores[run],
            "results": grades.per_query(top.query),
            "holes": grades.per_query(holes[run].query),
            "by_judge": grades.per_query(top.query, collection.by["judge"][top.pair]),
            "judge_alone": np.where(grades.per_query(top.query, ungraded[top.pair]) == 0, alone, np.nan),
            "highest": np.maximum(scored_with(holes[run].pair, run)[0], scores[run]),
            "least_change": -lead(earlier, run),
            "most_change": lead(run, earlier),
        }
        return pl.DataFrame(columns, nan_to_null=True).cast(SCORES)

    return pl.concat([SCORES.to_frame(), *map(rows, collection.systems)])


def changes_between(
    scores: pl.DataFrame, before: Mapping[int, int], asked: Mapping[int, Flags]
) -> dict[str, dict[str, Any]]:
    """Tests each run against the one before, on the queries that both were asked.

    `scores` is sorted by query, and `asked` flags each run's queries in that order. As in an evaluation, a
    difference must also hold on the judge's labels alone. Here it must outlast the holes too, since a new
    run has more of them than an old one.
    """
    runs = {run: rows for (run,), rows in scores.partition_by("run", as_dict=True).items()}
    shared = {run: asked[run] & asked[earlier] for run, earlier in before.items()}
    deltas = {
        run: ((runs[run]["score"] - runs[before[run]]["score"]).to_numpy(), both)
        for run, both in shared.items()
        if both.any()
    }
    found: dict[int, dict[str, Any]] = {}
    doubts: dict[tuple[int, str], tuple[Floats, Flags]] = {}
    for run, (way, margin) in _tested(deltas).items():
        (delta, both), now, then = deltas[run], runs[run], runs[before[run]]
        counts = tally(delta[both])
        found[run] = {
            **counts,
            "queries": int(both.sum()),
            "interval": interval(counts["delta"], margin),
            "way": way,
            "doubt": "",
        }
        if way and (now["holes"] + then["holes"]).filter(both).sum():
            doubts[run, "holes"] = now["least_change" if way > 0 else "most_change"].to_numpy(), both
        if way and (now["by_judge"] + then["by_judge"]).filter(both).sum():
            doubts[run, "raters"] = (now["judge_alone"] - then["judge_alone"]).fill_null(0).to_numpy(), both
    for (run, doubt), (way, _) in _tested(doubts).items():
        if way != found[run]["way"]:
            found[run]["doubt"] = found[run]["doubt"] or doubt
    return {str(run): _with_outcome(**change) for run, change in found.items()}


def _with_outcome(way: int, **change: Any) -> dict[str, Any]:
    is_same = not change["wins"] and not change["losses"]
    clear = {1: "rose", -1: "fell", 0: "same" if is_same else "unclear"}[way]
    return {**change, "outcome": "unconfirmed" if change["doubt"] else clear}


def _tested(rows: Mapping[Any, tuple[Floats, Flags]]) -> dict[Any, tuple[int, float]]:
    """Returns each row's direction, which is 0 unless it is significant, and its interval's margin.

    Rows on the same queries are tested together, which is far quicker.
    """
    groups: dict[bytes, list[Any]] = {}
    for key, (_, both) in rows.items():
        groups.setdefault(both.tobytes(), []).append(key)
    found: dict[Any, tuple[int, float]] = {}
    for keys in groups.values():
        deltas = np.array([rows[key][0][rows[key][1]] for key in keys])
        tested = paired_test(deltas, alpha=ALPHA)
        ways = np.sign(deltas.mean(axis=1)) * (tested.p <= ALPHA)
        found |= {key: (int(ways[n]), float(tested.margin[n])) for n, key in enumerate(keys)}
    return {key: found[key] for key in rows}


def margin_of_mean(spread: float, queries: int) -> float:
    """How far the t interval of a mean score reaches on either side."""
    from scipy.special import stdtrit

    return float(stdtrit(queries - 1, 1 - ALPHA / 2) * spread / np.sqrt(queries)) if queries > 1 else np.inf
