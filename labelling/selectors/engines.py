from core.errors import BadInput
from labelling.models.engine import Engine
from labelling.models.project import Project


def get_engine(project: Project, name: str) -> Engine:
    engines = {engine.name: engine for engine in project.engines.all()}
    if name not in engines:
        added = ", ".join(engines) or "none yet"
        raise BadInput(f"There is no engine named {name!r}. The operator has added: {added}.")
    return engines[name]
