from dataclasses import dataclass

import polars as pl

from core.wording import counted
from evaluation.actions.evaluate import stored_frame
from evaluation.models.evaluation import Evaluation
from evaluation.selectors.collection import showable
from labelling.actions.queue import request_labels
from labelling.actions.store_pairs import with_pairs
from labelling.models.project import Project
from labelling.models.queue import Reason


@dataclass(frozen=True)
class QueuedHoles:
    queued: int
    not_loaded: int
    sentence: str


def label_holes(*, evaluation: Evaluation) -> QueuedHoles:
    holes = stored_frame(evaluation.holes)
    queued = queue_pairs(project=evaluation.project, pairs=holes, reason=Reason.HOLE)
    sentences = (
        [f"Queued {counted(queued, 'hole')}. Evaluate again once people have labelled."] if queued else []
    )
    if not_loaded := holes.height - queued:
        sentences.append(
            f"{counted(not_loaded, 'hole')} can't be labelled until the query and document are loaded."
        )
    return QueuedHoles(queued, not_loaded, " ".join(sentences) or "This evaluation has no holes.")


def queue_pairs(*, project: Project, pairs: pl.DataFrame, reason: Reason) -> int:
    """Asks for one label on each `query, document` that can be shown, in the pool or not, and counts them."""
    shown = showable(project, pairs)
    if shown.height:
        ids = with_pairs(project, shown)["pair_id"].to_list()
        request_labels(project=project, pair_ids=ids, overlap=1, reason=reason)
    return shown.height
