"""Saved side-by-side results, with what people have said of them so far."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from core.errors import BadInput
from evaluation.models.evaluation import Evaluation
from evaluation.models.preference import Preference
from evaluation.models.side_by_side import Matchup, SideBySide
from labelling.models.project import Project


def get_side_by_side(project: Project, number: int) -> SideBySide:
    if saved := project.side_by_sides.filter(pk=number).first():
        return saved
    raise BadInput(f"There is no side by side {number}. `qrelgate side-by-sides {project.slug}` lists them.")


def _counting() -> QuerySet[Preference]:
    return Preference.objects.filter(member__set_aside_at=None)


def _choices(preferences: QuerySet[Preference]) -> dict[int, list[str]]:
    choices = defaultdict(list)
    for matchup, winner in preferences.values_list("matchup", "winner"):
        choices[matchup].append(winner)
    return choices


def comparison_of(saved: SideBySide) -> dict[str, Any]:
    """Without its verdicts."""
    from evaluation.pairwise.verdicts import majority, people_result

    preferences, people = _counting().filter(matchup__side_by_side=saved), None
    if choices := _choices(preferences):
        judge = dict(saved.matchups.exclude(winner="").values_list("pk", "winner"))
        people = people_result({pk: majority(said) for pk, said in choices.items()}, judge, saved.a, saved.b)
        raters = saved.project.members.filter(pk__in=preferences.values("member")).order_by("name")
        people["raters"] = list(map(str, raters))
    return {"id": saved.pk, **saved.figures, "asks_people": saved.asks_people, "people": people}


def matchups_of(saved: SideBySide) -> QuerySet[Matchup]:
    return saved.matchups.defer("shown").order_by("pk")


def verdicts_of(saved: SideBySide, matchups: Iterable[Matchup]) -> list[dict[str, Any]]:
    from evaluation.pairwise.verdicts import majority

    choices = _choices(_counting().filter(matchup__side_by_side=saved))
    return [{**m.verdict, "people": majority(choices[m.pk]) if m.pk in choices else None} for m in matchups]


def pairwise_of(results: Sequence[SideBySide], *, verdicts: bool = True) -> dict[str, Any]:
    """The report's `pairwise`, for results that were judged together."""
    comparisons = [
        comparison_of(saved) | ({"verdicts": verdicts_of(saved, matchups_of(saved))} if verdicts else {})
        for saved in results
    ]
    return {**results[0].judging, "comparisons": comparisons}


def with_pairwise(report: dict[str, Any], evaluation: Evaluation, *, verdicts: bool = True) -> dict[str, Any]:
    results = list(evaluation.side_by_sides.order_by("pk"))
    return {**report, "pairwise": pairwise_of(results, verdicts=verdicts)} if results else report
