"""A project's runs, texts and cached verdicts, as a plan for a side-by-side judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import polars as pl

from calibration.selectors.endpoints import with_address
from core.errors import BadInput, Refused
from evaluation.models.pairwise_reply import PairwiseReply
from evaluation.pairwise.backends import PairwiseBackend, parse_pairwise_spec
from evaluation.pairwise.estimate import PairwiseEstimate, estimate_pairwise
from evaluation.pairwise.judge import PairwiseVerdict
from evaluation.pairwise.lists import USUAL_K, Query, Result, documents_in, pair_up_lists
from evaluation.pairwise.plan import Plan
from evaluation.selectors.collection import failed_queries
from evaluation.selectors.evaluations import named_runs
from labelling.display import shown_fields
from labelling.models.project import Project
from labelling.models.run import Run
from labelling.selectors.among import long_list
from llm.replies import Answer

ESTIMATED_FROM = 500


@dataclass(frozen=True)
class ProjectCache:
    """Caches verdicts in the project's database."""

    project: Project

    def get(self, keys: Sequence[str]) -> dict[str, Answer[PairwiseVerdict]]:
        replies = self.project.pairwise_replies.filter(key__in=long_list(pl.Series(keys, dtype=pl.String)))
        return {reply.key: Answer(PairwiseVerdict(reply.winner, reply.reason)) for reply in replies}

    def put(self, answers: Mapping[str, Answer[PairwiseVerdict]]) -> None:
        verdicts = {key: answer.value for key, answer in answers.items() if answer.value}
        PairwiseReply.objects.bulk_create(
            (PairwiseReply(project=self.project, key=key, **vars(said)) for key, said in verdicts.items()),
            ignore_conflicts=True,
        )


def choose_judge(text: str, *, operator: bool) -> PairwiseBackend:
    judge = parse_pairwise_spec(text)
    if judge.names_endpoint:
        return replace(judge, options=with_address(judge.options))
    if judge.operator_only and not operator:
        raise Refused(
            "Only the operator may name an address, a variable or code. "
            "Choose the mock, or an endpoint: openai=MODEL,endpoint=NAME."
        )
    return judge


def runs_to_compare(project: Project, twos: Sequence[Sequence[str]]) -> dict[str, Run]:
    if any(a == b for a, b in twos):
        raise BadInput("Choose two different systems.")
    return {run.name: run for run in named_runs(project, [name for two in twos for name in two])}


def plan_in_project(
    *,
    project: Project,
    twos: Sequence[Sequence[str]],
    judge: str,
    operator: bool,
    k: int = USUAL_K,
    swap: bool = True,
    only: Sequence[str] | None = None,
) -> Plan:
    """`only` names the queries to compare, where that is not all."""
    keys = None if only is None else long_list(pl.Series(only, dtype=pl.String))
    backend, runs = choose_judge(judge, operator=operator), runs_to_compare(project, twos)
    rankings = {}
    for name, run in runs.items():
        rows = run.rankings.filter(query__in=keys) if keys else run.rankings.all()
        rankings[name] = {
            query: listed[:k] for query, listed in rows.values_list("query", "documents").iterator()
        }
    asked = project.queries.filter(key__in=keys) if keys else project.queries.all()
    texts = asked.values_list("key", "text", "description", "narrative")
    queries = {key: Query(*words) for key, *words in texts}
    documents = project.documents.filter(
        key__in=long_list(pl.Series(documents_in(rankings), dtype=pl.String))
    )
    results = {
        d.key: Result(d.key, shown_fields(project.shown_fields, d.fields)) for d in documents.iterator()
    }
    system_pairs = [
        pair_up_lists((a, b), rankings, queries, results, set(failed_queries([runs[a], runs[b]])))
        for a, b in twos
    ]
    return Plan(backend, system_pairs, k, swap, ProjectCache(project))


def estimate_in_project(
    *, project: Project, twos: Sequence[Sequence[str]], **choices: Any
) -> PairwiseEstimate:
    """Of many queries it reads a random few. `choices` are those of `plan_in_project`."""
    keys = set(project.queries.values_list("key", flat=True))
    for run in runs_to_compare(project, twos).values():
        keys.update(run.rankings.values_list("query", flat=True))
    read = Random(0).sample(sorted(keys), min(len(keys), ESTIMATED_FROM))
    estimate = estimate_pairwise(plan_in_project(project=project, twos=twos, only=read, **choices))
    return estimate.scaled(len(read), len(keys)) if len(read) < len(keys) else estimate
