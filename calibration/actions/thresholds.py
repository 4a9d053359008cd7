from dataclasses import asdict, replace

from calibration.models.gate_settings import GateSettings, thresholds_of
from calibration.stats.rules import Thresholds
from core.errors import BadInput
from labelling.models.project import Project


def set_thresholds(*, project: Project, **changes: float) -> Thresholds:
    """They hold for every calibration that hasn't had its first look."""
    try:
        thresholds = replace(thresholds_of(project), **changes)
    except ValueError as error:
        usual = Thresholds()
        raise BadInput(
            f"{error} The margin goes from 0 to {usual.margin:.2f}, the people's kappa from "
            f"{usual.min_people:.2f} to 1, and the judge's from {usual.min_judge:.2f} to 1."
        ) from error
    GateSettings.objects.update_or_create(project=project, defaults=asdict(thresholds))
    return thresholds
