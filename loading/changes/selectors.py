from django.db.models import QuerySet

from core.errors import BadInput, Refused
from labelling.changes.models import Change
from labelling.projects.models import Project


def listed_changes(project: Project) -> QuerySet[Change]:
    """Returns the project's changes, newest first."""
    return project.changes.exclude(number=None).select_related("by", "undone_by").order_by("-number")


def standing_changes(project: Project) -> QuerySet[Change]:
    return listed_changes(project).filter(undone_at=None)


def get_change(project: Project, number: int | None) -> Change:
    """Returns the change of that number, or else the newest that hasn't been undone."""
    if number is None:
        if newest := standing_changes(project).first():
            return newest
        raise Refused(f"{project.slug} has no change to undo.")
    if change := listed_changes(project).filter(number=number).first():
        return change
    raise BadInput(f"{project.slug} has no change {number}.")
