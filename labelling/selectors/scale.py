from itertools import takewhile

from labelling.models.project import Project


def same_scale_rubrics(project: Project) -> list[int]:
    """Returns the ids of the rubric versions since the scale last changed, newest first.

    Only their labels are in the qrels.
    """
    versions = list(project.rubrics.order_by("-version").values_list("pk", "grades"))
    return [pk for pk, _ in takewhile(lambda version: len(version[1]) == len(versions[0][1]), versions)]
