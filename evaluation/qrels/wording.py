"""Says how many of the qrels were given under an earlier wording of the rubric."""

import polars as pl

from core.frames import frame_of
from core.wording import counted
from labelling.annotating.models import Label
from labelling.projects.models import Project
from labelling.rubrics.selectors import earlier_wordings
from labelling.rulings.models import Ruling


def earlier_wording_note(project: Project, grades: pl.DataFrame) -> str:
    """Returns a sentence, or "" if there are none. `grades` has `query, document, freeze`.

    A grade with no freeze is people's. It is from an earlier wording if its ruling or any of its labels is.
    """
    earlier = earlier_wordings(project)
    if not earlier:
        return ""
    freezes = list(project.freezes.filter(fingerprint__rubric__in=earlier).values_list("pk", flat=True))
    judged = grades.filter(pl.col("freeze").is_in(freezes)).height
    keys = {name: (f"pair__{name}__key", pl.String) for name in ("query", "document")}
    rulings = Ruling.objects.counting().filter(rubric__project=project)
    labels = Label.objects.counting().filter(rubric__in=earlier).exclude(pair__in=rulings.values("pair"))
    answers = pl.concat([frame_of(labels, **keys), frame_of(rulings.filter(rubric__in=earlier), **keys)])
    by_people = grades.filter(pl.col("freeze").is_null()).select(pl.col(*keys).cast(pl.String))
    people = by_people.join(answers, on=list(keys), how="semi").height
    if not people + judged:
        return ""
    return (
        f"From an earlier wording of the rubric: {counted(people + judged, 'grade')}, "
        f"{people:,} of them people's and {judged:,} a judge's."
    )
