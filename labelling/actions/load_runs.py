from collections.abc import Sequence
from pathlib import Path

from core.steps import OnStep
from labelling.actions.bulk import atomic_if_small
from labelling.actions.load import Loaded, store_included_text
from labelling.actions.store_runs import has_results, store_run
from labelling.formats.options import ReadOptions
from labelling.models.project import Project
from labelling.selectors.run_files import check_runs


def load_runs(
    *,
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions,
    run_name: str | None,
    on_step: OnStep,
) -> Loaded:
    checked = check_runs(project=project, paths=paths, options=options, run_name=run_name)
    loaded = Loaded("runs", len(checked.runs), names=list(checked.runs), notes=checked.notes)
    with atomic_if_small(sum(results.height for results, _ in checked.runs.values())):
        loaded.notes += store_included_text(project=project, files=checked.files, keys=checked.keys)
        for done, (name, (results, file)) in enumerate(checked.runs.items()):
            on_step("Storing the runs", done, len(checked.runs))
            earlier = project.runs.filter(name=name).first()
            if earlier is None or not has_results(earlier, results):
                store_run(project=project, name=name, frame=results, source={"file": file})
                loaded.new += earlier is None
                loaded.changed += earlier is not None
                loaded.notes += [f"{name} took the place of the run of that name."] if earlier else []
    return loaded
