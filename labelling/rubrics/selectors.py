import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from django.db.models import QuerySet

from jobs.models import ACTIVE, Job
from labelling.accounts.models import digest_of
from labelling.annotating.models import Label
from labelling.corpus.meaning import meaning_of
from labelling.gold.models import Gold
from labelling.pool.models import Part
from labelling.projects.models import Project
from labelling.rubrics.models import Rubric
from labelling.rubrics.text import WORDED_PARTS, RubricText
from labelling.rulings.models import DraftExample, Ruling


def text_of(rubric: Rubric) -> RubricText:
    return RubricText(rubric.instructions, rubric.grades, rubric.relevant_from)


def rubric_digest(rubric: Rubric) -> str:
    """Returns a digest of the rubric.

    It changes with every edit, including one to the gains, which keeps the version's number.
    """
    return digest_of(json.dumps([rubric.version, asdict(text_of(rubric))], sort_keys=True))[:16]


def draft_examples(project: Project) -> QuerySet[DraftExample]:
    """Returns the examples that wait for the next rubric version.

    A pair that a sample has drawn is left out, so that a draft can't keep a pair out of the sample.
    """
    rulings = Ruling.objects.counting().filter(rubric__project=project).exclude(pair__part=Part.SEALED)
    drafts = DraftExample.objects.filter(ruling__in=rulings)
    return drafts.select_related("ruling").order_by("pk")


def with_examples(text: RubricText, examples: Iterable[DraftExample]) -> RubricText:
    grades = [dict(grade) for grade in text.grades]
    for example in examples:
        grade = grades[example.ruling.grade]
        grade["example"] = f"{grade['example']}\n{example.text}".strip()
    return replace(text, grades=grades)


def rubrics_in_force(project: Project) -> list[int]:
    """Returns the ids of the rubric versions whose grades mean what they do today, newest first."""
    return list(
        Rubric.objects.in_force().filter(project=project).order_by("-version").values_list("pk", flat=True)
    )


def meaning_for(project: Project, text: RubricText, *, relabel: bool) -> int | None:
    """Returns the `meaning` that saving this text would give the rubric, or None for a new one.

    A text that reads the same as an earlier version means what that did, so its labels come back.
    """
    versions = list(project.rubrics.order_by("-version"))
    today, words = versions[0], _words(text)
    alike = [version.meaning for version in versions if _words(text_of(version)) == words]
    if alike and today.meaning not in alike:
        return alike[0]
    return None if relabel or len(text.grades) != len(today.grades) else today.meaning


def _words(text: RubricText) -> list[tuple[str, ...]]:
    parts = (grade.get(part, "") for grade in text.grades for part in WORDED_PARTS)
    return [meaning_of(part) for part in (text.instructions, *parts)]


@dataclass(frozen=True)
class EditCosts:
    """What rests on today's rubric."""

    labels: int
    rulings: int
    gold: int
    # Jobs that are asking a judge, and stop when the rubric changes.
    jobs: list[Job]


def edit_costs(project: Project) -> EditCosts:
    rubrics = rubrics_in_force(project)
    labels, rulings, gold = (
        rows.filter(rubric__in=rubrics).count()
        for rows in (Label.objects.counting(), Ruling.objects.counting(), Gold.objects.counting())
    )
    jobs = Job.objects.filter(
        scope=project.slug, state__in=ACTIVE, arguments__has_any_keys=["judge", "freeze"]
    )
    return EditCosts(labels, rulings, gold, list(jobs))


def earlier_wordings(project: Project) -> list[int]:
    """Returns the ids of the versions whose grades count, and whose words differ from today's."""
    today, *others = Rubric.objects.in_force().filter(project=project).order_by("-version")
    return [old.pk for old in others if _words(text_of(old)) != _words(text_of(today))]
