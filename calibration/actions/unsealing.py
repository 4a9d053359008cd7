from django.db import transaction

from calibration.actions.sampling import unseal_sample
from core.errors import Refused
from labelling.models.project import Project

UNSEALING = (
    "Unsealing can't be undone. A prompt tuned on these pairs would look better on them than it is, so no "
    "calibration can use them again: one that is under way ends, and the next needs a new sample, which two "
    "people must label. Freezes stand, and the people's labels stay in the qrels."
)


@transaction.atomic
def open_sample_in_lab(*, project: Project, confirmed: bool) -> int:
    """Returns how many pairs were unsealed."""
    if not confirmed:
        raise Refused(f"Nothing was unsealed, because you didn't confirm it. {UNSEALING}")
    sample = unseal_sample(project=project)
    if sample is None or not (pairs := sample.drawn.count()):
        raise Refused("There is no sealed sample. One is drawn when a calibration starts.")
    return pairs
