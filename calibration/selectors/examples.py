"""Practice pairs as few-shot examples, and the pair whose messages are shown."""

from dataclasses import dataclass

from django.db.models import F

from calibration.selectors.lab_pairs import LabPair, pairs_for_lab
from core.errors import BadInput
from labelling.models.pair import Pair
from labelling.models.project import Project


@dataclass(frozen=True)
class Suggestion:
    grade: int
    reason: str


def suggested_examples(project: Project, pairs: list[LabPair]) -> dict[int, Suggestion]:
    """By labelled pair: its grade in the qrels, and the comment of someone who gave that grade."""
    from labelling.selectors.grades import people_grades

    graded = {pair.pk: pair for pair in pairs if pair.people_grade is not None}
    suggestions = {}
    for pk, grade in people_grades(project, graded).select("pair", "grade").iter_rows():
        comments = (label.comment for label in graded[pk].labels if label.grade == grade and label.comment)
        suggestions[pk] = Suggestion(grade, " ".join(next(comments, "").split()))
    return suggestions


def find_pair(project: Project, query: str = "", document: str = "") -> Pair:
    """By ids. With no document it is the query's best result, and with no query a practice pair."""
    if not query:
        pairs = pairs_for_lab(project)
    elif (query + document).isprintable():
        pairs = Pair.objects.filter(query__project=project, query__key=query)
        pairs = pairs.order_by(F("rank").asc(nulls_last=True), "pk")
        pairs = pairs.filter(document__key=document) if document else pairs
    else:
        pairs = Pair.objects.none()
    if pair := pairs.select_related("query", "document").first():
        return pair
    if not query:
        raise BadInput(
            "There is no practice pair to show yet. Load runs and pool them, or give a query's id."
        )
    raise BadInput(f"No pair has the query {query!r}{f' and the document {document!r}' if document else ''}.")
