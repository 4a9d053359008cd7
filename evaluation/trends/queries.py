"""Works out which queries each dated run was asked, and which of them a trend can use for all its runs."""

import json
from collections.abc import Mapping, Sequence

import polars as pl

from labelling.corpus.history import Decision
from labelling.corpus.meaning import reads_the_same
from labelling.corpus.models import Run
from labelling.projects.models import Project

# A trend that is pinned to a set leaves out a run that was asked less than this share of it.
LEAST_SHARE_OF_SET = 0.9


def runs_before(runs: Sequence[Run]) -> dict[int, int]:
    """Returns the id of the run before each, of the same system. `runs` are oldest first."""
    last: dict[str, int] = {}
    before = {}
    for run in runs:
        if run.name in last:
            before[run.pk] = last[run.name]
        last[run.name] = run.pk
    return before


def asked_queries(project: Project, runs: Sequence[Run], scores: pl.DataFrame) -> dict[int, set[str]]:
    """Returns the labelled queries that each run was asked, as they read today.

    A fetch records those that found nothing. A file doesn't. If it has no query that its system's run
    before lacked, it is taken to be from the same list, so that a search which stops finding things falls.
    """
    listed = scores.filter(pl.col("results") > 0).group_by("run").agg("query")
    answered = {run: set(queries) for run, queries in listed.iter_rows()}
    labelled, before, reworded = set(scores["query"].unique()), runs_before(runs), _reworded(project)
    asked: dict[int, set[str]] = {}
    for run in runs:
        own, earlier = answered.get(run.pk, set()), asked.get(before.get(run.pk, 0), set())
        if "found_nothing" in run.source:
            asked[run.pk] = own | labelled.intersection(run.source["found_nothing"])
        else:
            asked[run.pk] = earlier if own and own <= earlier else own
    return {
        run.pk: asked[run.pk] - {query for query, revisions in reworded if run.revision in revisions}
        for run in runs
    }


def _reworded(project: Project) -> list[tuple[str, range]]:
    """Returns each query that once had other words, with the revisions at which it did."""
    edits = project.earlier_texts.exclude(query=None).exclude(body=None).exclude(decision=Decision.KEEP)
    return [
        (key, range(since, until))
        for key, today, body, since, until in edits.values_list(
            "query__key", "query__text", "body", "since", "until"
        )
        if (then := json.loads(body or "{}").get("text")) and not reads_the_same(then, today)
    ]


def common_queries(
    runs: Sequence[Run], asked: Mapping[int, set[str]], pinned_size: int | None
) -> tuple[list[Run], set[str]]:
    """Returns the runs that a trend shows, oldest first, and the queries that all of them were asked.

    A run that would leave no query at all is passed over, so the newest runs are always shown.
    """
    least = max(1, LEAST_SHARE_OF_SET * (pinned_size or 0))
    shown: list[Run] = []
    common: set[str] = set()
    for run in reversed(runs):
        narrowed = common & asked[run.pk] if shown else asked[run.pk]
        if narrowed and len(asked[run.pk]) >= least:
            shown.append(run)
            common = narrowed
    return shown[::-1], common
