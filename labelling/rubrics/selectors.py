import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import takewhile

from django.db.models import ForeignObjectRel, QuerySet

from labelling.accounts.models import digest_of
from labelling.pool.models import Part
from labelling.projects.models import Project
from labelling.rubrics.models import Rubric
from labelling.rubrics.text import RubricText
from labelling.rulings.models import DraftExample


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


def same_scale_rubrics(project: Project) -> list[int]:
    """Returns the ids of the rubric versions since the scale last changed, newest first.

    Only their labels are in the qrels.
    """
    versions = list(project.rubrics.order_by("-version").values_list("pk", "grades"))
    return [pk for pk, _ in takewhile(lambda version: len(version[1]) == len(versions[0][1]), versions)]
