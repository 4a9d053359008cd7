from collections.abc import Collection
from dataclasses import asdict, dataclass

from django.db import transaction

from core.errors import Refused
from jobs.models import Job
from labelling.pool.models import Part
from labelling.projects.models import Project
from labelling.queue.actions import start_refreshing
from labelling.rubrics.models import Rubric
from labelling.rubrics.selectors import draft_examples, is_in_use, rubric_digest, text_of, with_examples
from labelling.rubrics.text import RubricText, check_rubric
from labelling.rulings.models import DraftExample

NEW_VERSION = "Judges need a new calibration, which counts only labels given under the new version."
NEW_SCALE = "Labels and rulings on the earlier scale are kept in each pair's history, but leave the qrels."
GAINS_ONLY = "Saved the gains. They change new DCG and nDCG scores, and no label or judge."


class EditedMeanwhile(Refused):
    pass


@dataclass(frozen=True)
class Saved:
    rubric: Rubric
    summary: str
    job: Job | None = None


def save_rubric(
    *,
    project: Project,
    text: RubricText,
    based_on: str | None = None,
    included_examples: Collection[int] = (),
    keep_current: bool = False,
) -> Saved:
    """Saves the rubric, adding those of the draft's examples that the text doesn't already include.

    `based_on` is the stamp of the rubric that the editor started from. `keep_current` makes a new version
    even where the current one could be changed.
    """
    with transaction.atomic():
        project.locked()
        current = project.rubrics.select_for_update().latest("version")
        if based_on not in (None, rubric_digest(current)):
            raise EditedMeanwhile(
                "Someone else saved the rubric while you were editing it, so yours is not saved."
            )
        if DraftExample.objects.filter(
            pk__in=included_examples, ruling__pair__project=project, ruling__pair__part=Part.SEALED
        ).exists():
            raise Refused("An example was drawn into the sealed sample meanwhile. Open the editor again.")
        same_scale = len(text.grades) == len(current.grades)
        draft = draft_examples(project)
        if same_scale:
            text = check_rubric(
                asdict(with_examples(text, (e for e in draft if e.pk not in included_examples)))
            )
        shown = list(draft.values_list("ruling__pair", flat=True))
        draft.delete()
        if text == text_of(current):
            return Saved(current, f"Nothing changed: the rubric is still version {current.version}.")
        if text.without_gains() == text_of(current).without_gains():
            project.rubrics.filter(pk=current.pk).update(grades=text.grades)
            return Saved(project.rubric, GAINS_ONLY)
        # Judges see the examples, so these pairs must never be drawn into a sample.
        project.pairs.filter(pk__in=shown, part=Part.OPEN).update(part=Part.UNSEALED)
        # A grade on its way from an open labelling page must never be read on another scale.
        if same_scale and not keep_current and not is_in_use(current):
            project.rubrics.filter(pk=current.pk).update(**asdict(text))
            return Saved(project.rubric, f"Saved version {current.version}.")
        rubric = project.rubrics.create(version=current.version + 1, **asdict(text))
        job = start_refreshing(project=project)
    sentences = [
        f"Saved as version {rubric.version}.",
        NEW_VERSION,
        "" if same_scale else NEW_SCALE,
        f"Job {job.pk} brings the queue up to date." if job else "",
    ]
    return Saved(rubric, " ".join(filter(None, sentences)), job)
