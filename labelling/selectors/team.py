"""Works out each annotator's figures, and how well the team agrees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, Case, OuterRef, QuerySet, Subquery, When

from labelling.models.label import Label
from labelling.models.member import Member
from labelling.models.project import Project
from labelling.selectors.gold import GoldScore, gold_scores
from labelling.selectors.scale import same_scale_rubrics
from labelling.selectors.withheld import withheld_pairs
from labelling.stats.labels import Floats, Labels
from labelling.stats.team import AgainstOthers, against_others, fleiss_kappa, ordinal_alpha

# Up to this many labels, all are read. Past it, each annotator's most recent, in equal shares of the second.
READ_ALL_UP_TO = 30_000
RECENT_LABELS = 12_000
PAIR, RUBRIC, MEMBER, GRADE, SECONDS = range(5)


@dataclass(frozen=True)
class Annotator:
    member: Member
    labels: int
    cant_tell: int
    median_seconds: float | None
    grades: list[int]
    against_others: AgainstOthers
    gold: GoldScore | None


@dataclass(frozen=True)
class Team:
    annotators: list[Annotator]
    shared_pairs: int
    fleiss_kappa: float | None
    ordinal_alpha: float | None
    # In a large project, the figures rest on the pairs of each annotator's last so many labels.
    recent_only: int | None


def team_quality(project: Project) -> Team:
    """Returns the team's agreement and each annotator's figures.

    Labels are compared within a rubric version, over all versions on today's scale.
    """
    members, grades = list(project.members.order_by("name")), len(project.rubric.grades)
    labels, recent_only = _labels_to_read(project, len(members))
    columns = labels.values_list("pair", "rubric", "member", "grade", "seconds")
    rows = np.array(list(columns), dtype=np.float64).reshape(-1, 5)
    withheld = np.isin(rows[:, PAIR], list(withheld_pairs(project).values_list("pk", flat=True)))
    graded = rows[~withheld & ~np.isnan(rows[:, GRADE])]
    counts = ~np.isin(graded[:, MEMBER], [member.pk for member in members if member.set_aside_at])
    counting = _as_labels(graded[counts], grades)
    kappas, gold, annotators = against_others(counting), gold_scores(project), []
    for member in members:
        own, is_own = rows[rows[:, MEMBER] == member.pk], graded[:, MEMBER] == member.pk
        if member.set_aside_at and is_own.any():
            beside = counts & np.isin(graded[:, PAIR], own[:, PAIR])
            apart = against_others(_as_labels(graded[is_own | beside], grades))
            kappas[member.pk] = apart.get(member.pk, AgainstOthers(0, None))
        seconds = own[~np.isnan(own[:, SECONDS]), SECONDS]
        if own.size or member.pk in gold or member.set_aside_at:
            annotator = Annotator(
                member=member,
                labels=len(own),
                cant_tell=int(np.isnan(own[:, GRADE]).sum()),
                median_seconds=float(np.median(seconds)) if seconds.size else None,
                grades=np.bincount(graded[is_own, GRADE].astype(np.int64), minlength=grades).tolist(),
                against_others=kappas.get(member.pk, AgainstOthers(0, None)),
                gold=gold.get(member.pk),
            )
            annotators.append(annotator)
    shared = np.unique(counting.shared().pair).size
    figures = (fleiss_kappa(counting), ordinal_alpha(counting)) if shared else (None, None)
    return Team(annotators, shared, *figures, recent_only)


def _labels_to_read(project: Project, members: int) -> tuple[QuerySet[Any], int | None]:
    rubrics = same_scale_rubrics(project)
    every = Label.objects.current().filter(rubric__in=rubrics)
    if not every[READ_ALL_UP_TO:].exists():
        return every, None
    each = max(1, RECENT_LABELS // members)
    labels = Label.objects.current().under_rubrics(rubrics)
    first = labels.filter(member=OuterRef("pk")).order_by("-pk").values("pk")[each - 1 : each]
    # Read beforehand, or PostgreSQL may look for a member's first label again at each of their labels.
    firsts = [
        When(pk=pk, then=start or 0) for pk, start in project.members.values_list("pk", Subquery(first))
    ]
    recent = project.members.filter(labels__pk__gte=Case(*firsts, output_field=BigIntegerField()))
    return labels.filter(pair__in=recent.values("labels__pair")), each


def _as_labels(rows: Floats, grades: int) -> Labels:
    version = np.unique(rows[:, RUBRIC], return_inverse=True)[1]
    pair = rows[:, PAIR] * (version.max(initial=0) + 1) + version
    return Labels.from_columns(pair=pair, rater=rows[:, MEMBER], grade=rows[:, GRADE], grades=grades)
