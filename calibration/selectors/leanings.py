from typing import TYPE_CHECKING

from calibration.selectors.tryouts import Lab, Tryout
from core.errors import Refused

if TYPE_CHECKING:
    from calibration.stats.leanings import Leanings


def leanings_of(lab: Lab, tryout: Tryout) -> "Leanings | None":
    """None until some pair has a grade from both the judge and a person."""
    from calibration.stats.leanings import Observation, find_leanings

    seen = [
        Observation(
            people=list(grades.values()),
            judge=judged.reply.grade,
            tags=judged.pair.case.pair.query.tags,
            characters=sum(len(field.value) for field in judged.pair.case.fields),
        )
        for judged in tryout.judged.values()
        if judged.reply.grade is not None and (grades := judged.pair.grades)
    ]
    has_prompt = bool(tryout.judge.prompt)
    return find_leanings(seen, lab.rubric.grade_names, has_prompt=has_prompt) if seen else None


def require_leanings(lab: Lab, tryout: Tryout) -> "Leanings":
    if leanings := leanings_of(lab, tryout.require_tried()):
        return leanings
    raise Refused(
        "No pair has a grade from both this judge and a person. Put the practice set before people."
    )
