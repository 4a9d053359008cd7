from core.wording import shortened
from labelling.display import heading
from labelling.models.pair import Pair
from labelling.models.project import Project

HEADING = 110


def heading_of(project: Project, pair: Pair) -> str:
    return shortened(heading(project.shown_fields, pair.document.fields) or pair.document.key, HEADING)
