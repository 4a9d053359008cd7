from collections.abc import Iterable
from typing import Any

from evaluation.comparisons.selectors import people_answers
from evaluation.ranking_checks.models import RankingCheck
from labelling.projects.models import Project


def labels_missing(project: Project, checks: list[RankingCheck]) -> dict[int, int]:
    """How many labels each unfinished check still waits for, by its number."""
    waiting = [check for check in checks if check.waits_for]
    answers = (
        people_answers(project, {pair for check in waiting for pair in check.waits_for}) if waiting else {}
    )
    return {check.number: sum(pair not in answers for pair in check.waits_for) for check in waiting}


def due_checks(project: Project) -> list[RankingCheck]:
    waiting = list(project.ranking_checks.filter(waits_for__isnull=False))
    missing = labels_missing(project, waiting)
    return [check for check in waiting if not missing[check.number]]


def ranking_check_results(project: Project, checks: Iterable[RankingCheck]) -> list[dict[str, Any]]:
    """What pages, the API and the command show of each check, with its progress while people label."""
    saved = list(checks)
    missing = labels_missing(project, saved)
    return [
        {
            "id": check.number,
            "judge": check.judge,
            "freeze": check.record.freeze.number,
            **{name: getattr(check.record, name) for name in ("passed", "summary", "details", "created_at")},
            "asked": len(check.waits_for or ()),
            "labelled": len(check.waits_for or ()) - missing.get(check.number, 0),
        }
        for check in saved
    ]
