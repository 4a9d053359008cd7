import json
from collections.abc import Iterable
from dataclasses import asdict, replace

from django.db.models import ForeignObjectRel, QuerySet

from labelling.models.example import DraftExample
from labelling.models.pair import Part
from labelling.models.project import Project
from labelling.models.rubric import Rubric
from labelling.models.token import digest_of
from labelling.rubric_text import RubricText
from labelling.selectors.scale import same_scale_rubrics


def text_of(rubric: Rubric) -> RubricText:
    return RubricText(rubric.instructions, rubric.grades, rubric.relevant_from)


def rubric_digest(rubric: Rubric) -> str:
    """Returns a digest of the rubric.

    It changes with every edit, including one that keeps the version's number.
    """
    return digest_of(json.dumps([rubric.version, asdict(text_of(rubric))], sort_keys=True))[:16]


def is_in_use(rubric: Rubric) -> bool:
    """Returns whether any row, in any app, refers to this rubric version."""
    return any(
        relation.field.model._base_manager.filter(**{relation.field.name: rubric}).exists()
        for relation in Rubric._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel)
    )


def draft_examples(project: Project) -> QuerySet[DraftExample]:
    """Returns the examples that wait for the next rubric version.

    A pair that a sample has drawn is left out, so that a draft can't keep a pair out of the sample.
    """
    current = {"ruling__rubric__in": same_scale_rubrics(project), "ruling__ended_at": None}
    drafts = DraftExample.objects.filter(**current).exclude(ruling__pair__part=Part.SEALED)
    return drafts.select_related("ruling").order_by("pk")


def with_examples(text: RubricText, examples: Iterable[DraftExample]) -> RubricText:
    grades = [dict(grade) for grade in text.grades]
    for example in examples:
        grade = grades[example.ruling.grade]
        grade["example"] = f"{grade['example']}\n{example.text}".strip()
    return replace(text, grades=grades)
