import polars as pl
from django.db import transaction

from core.errors import BadInput, Refused
from evaluation.comparisons.holes import pair_ids
from evaluation.comparisons.models import Evaluation
from evaluation.queries.results import has_result
from labelling.rulings.actions import rule
from labelling.rulings.models import Ruling
from labelling.team.models import Member


@transaction.atomic
def correct_grade(
    *, member: Member, evaluation: Evaluation, query: str, document: str, grade: int, based_on: int | None
) -> Ruling:
    """Rules on one of an evaluation's results, which may lie outside the pool."""
    if not has_result(evaluation, query, document):
        raise BadInput(f"Evaluation {evaluation.number} has no such result for this query.")
    project = evaluation.project
    ids = pair_ids(project, pl.DataFrame({"query": [query], "document": [document]}))
    if not ids:
        raise Refused("A result can be graded only once its query and its document are loaded.")
    return rule(member=member, pair=project.pairs.get(pk=ids[0]), grade=grade, based_on=based_on)
