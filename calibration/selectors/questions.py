"""Pairs as a judge is asked about them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import IntegerField, OuterRef, QuerySet, Subquery, Value

from calibration.judges.prompt import GradingPrompt, Question
from calibration.models.judge import Judge, RecordedGrade
from calibration.selectors.judges import known_parts
from labelling.display import shown_fields
from labelling.models.pair import Pair

BATCH = 500


class PairQuestion(NamedTuple):
    """A question for the judge, with its cache key and the pair that it is about."""

    question: Question
    key: str
    # None for an altered document, which is no stored pair.
    pair: int | None = None
    revision: int = 0


def pair_questions(judge: Judge, parts: Mapping[str, Any], pair_ids: Sequence[int]) -> list[PairQuestion]:
    """Builds the question for each pair, in the order given."""
    chosen = [{"name": name, "kind": "text"} for name in parts["rendering"]["fields"]]
    found = {}
    for start in range(0, len(pair_ids), BATCH):
        rows = _rows(judge, Pair.objects.filter(pk__in=pair_ids[start : start + BATCH]))
        for pk, revision, body, query, description, narrative, recorded in rows:
            fields = tuple((f.name, f.value) for f in shown_fields(chosen, json.loads(body or "{}")))
            question = Question(query, fields, description, narrative, recorded)
            found[pk] = PairQuestion(question, question.key, pk, revision)
    return [found[pk] for pk in pair_ids if pk in found]


def _rows(judge: Judge, pairs: QuerySet[Pair]) -> list[tuple[Any, ...]]:
    grades = RecordedGrade.objects.filter(
        judge_id=judge.pk or 0,
        query=OuterRef("query__key"),
        document=OuterRef("document__key"),
        revision=OuterRef("document__revision"),
    )
    recorded = (
        Subquery(grades.values("grade")) if judge.backend.has_recorded_grades else Value(None, IntegerField())
    )
    columns = [
        "document__revision",
        "document__body",
        "query__text",
        "query__description",
        "query__narrative",
    ]
    return list(pairs.values_list("pk", *columns, recorded))


def question_for(judge: Judge, pair: Pair) -> Question:
    parts = known_parts(judge, judge.project, judge.project.rubric)
    return pair_questions(judge, parts, [pair.pk])[0].question


def messages_for(judge: Judge, pair: Pair | Question) -> list[dict[str, str]]:
    """The exact messages that a model would get today. The judge may be a draft with unsaved edits."""
    prompt = GradingPrompt(known_parts(judge, judge.project, judge.project.rubric))
    return prompt.messages(pair if isinstance(pair, Question) else question_for(judge, pair))
