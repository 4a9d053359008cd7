from core.errors import BadInput
from labelling.projects.models import Project


def remove_run(*, project: Project, name: str) -> None:
    """Removes a run.

    Its pairs stay in the pool with their labels, since a sample or a freeze may rest on them.
    """
    removed, _ = project.runs.filter(name=name).delete()
    if not removed:
        raise BadInput(f"{project.slug} has no run called {name}.")
