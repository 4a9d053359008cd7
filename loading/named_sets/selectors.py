from core.errors import BadInput
from core.wording import listed, quoted
from labelling.projects.models import Project
from loading.named_sets.models import NamedQuerySet


def get_named_set(project: Project, name: str) -> NamedQuerySet:
    sets = {found.name: found for found in project.named_sets.all()}
    if name not in sets:
        known = f"Its sets are {listed(list(sets), 10)}." if sets else "It has none yet."
        raise BadInput(f"{project.slug} has no query set named {quoted(name)}. {known}")
    return sets[name]


def set_choices(project: Project) -> list[tuple[str, str]]:
    return [("", "All"), *((name, name) for name in project.named_sets.values_list("name", flat=True))]


def keys_in(query_set: NamedQuerySet) -> list[str]:
    """Returns the ids of a set's queries, less any that have been removed from the project."""
    wanted = set(query_set.query_ids)
    loaded = query_set.project.queries.exclude(text="").values_list("pk", "key")
    return [key for pk, key in loaded if pk in wanted]
