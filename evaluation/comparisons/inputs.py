"""A small record of what an evaluation was made from, to tell later whether it is out of date.

Labels are summed up from the rows that count, so whatever changes them is noticed without being told.
"""

from typing import Any

from django.db.models import F, QuerySet, Sum

from calibration.pool_labelling.models import JudgeLabel
from core.wording import listed
from labelling.annotating.models import Label
from labelling.projects.models import Project
from labelling.rubrics.selectors import rubrics_in_force
from labelling.rulings.models import Ruling

Inputs = dict[str, Any]
PRIME = 2**31 - 1
RATERS = {"all": ("people", "judge"), "people": ("people",), "judge": ("judge",)}


def inputs_of(project: Project) -> Inputs:
    rubric, rubrics = project.rubric, rubrics_in_force(project)
    freezes = project.freezes.all()
    judged = JudgeLabel.objects.filter(freeze__in=list(freezes.values_list("pk", flat=True)))
    return {
        "rubric": [rubric.relevant_from, *rubric.gains],
        "runs": {name: made.isoformat() for name, made in project.runs.values_list("name", "created_at")},
        "people": [
            _checksum(Label.objects.counting().filter(rubric__in=rubrics), "member"),
            _checksum(Ruling.objects.counting().filter(rubric__in=rubrics), "member"),
        ],
        "judge": _checksum(judged.released(), "freeze")
        - _checksum(judged.released().on_other_text(), "freeze"),
    }


def _checksum(rows: QuerySet[Any], rater: str) -> int:
    """Adds up a scattered number for each pair, rater and grade. The database sends back only the sum."""
    mixed = (F("pair") * 48_271 + F(rater) * 16_807 + F("grade")) % PRIME
    return int(rows.aggregate(sum=Sum(mixed * mixed % PRIME))["sum"] or 0)


def changes_since(then: Inputs | None, now: Inputs, systems: list[str], source: str) -> list[str]:
    """What differs today, of all that an evaluation of these systems rests on."""
    if then is None:
        return ["it was saved by an earlier version, which kept no record of its inputs"]
    removed = [name for name in systems if name not in now["runs"]]
    replaced = [
        name for name in systems if name not in removed and now["runs"][name] != then["runs"].get(name)
    ]
    changes = []
    if any(then[rater] != now[rater] for rater in RATERS[source]):
        changes.append("the labels have changed")
    if then["rubric"] != now["rubric"]:
        changes.append("the rubric's threshold or gains have changed")
    for names, fate in ((replaced, "loaded again"), (removed, "removed")):
        if names:
            changes.append(f"{listed(names)} {'have' if names[1:] else 'has'} been {fate}")
    return changes
