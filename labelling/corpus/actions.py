from core.errors import BadInput
from labelling.changes.models import Change, ChangeKind
from labelling.changes.recording import record_change
from labelling.corpus.runs import stage_run_removal
from labelling.projects.models import Project
from labelling.team.models import Member


def remove_run(*, project: Project, name: str, by: Member | None = None) -> Change:
    """Removes a run.

    Its pairs stay in the pool with their labels, since a sample or a freeze may rest on them.
    """
    with record_change(project=project, kind=ChangeKind.REMOVAL, by=by) as draft:
        run = project.runs.filter(name=name).first()
        if run is None:
            raise BadInput(f"{project.slug} has no run called {name}.")
        stage_run_removal(draft, run)
        draft.publish(f"Removed {name}. Its pairs stay in the pool, with their labels.")
    return draft.change
