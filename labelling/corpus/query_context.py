"""A query's context: those of its other columns that the lead shows to people and the judge."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from core.errors import BadInput
from core.wording import quoted
from labelling.corpus.history import QUERY_FIELDS, Decision
from labelling.corpus.revisions import edit_texts, query_body
from labelling.projects.models import Project


def context_text(shown: Sequence[str], columns: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {columns[name]}" for name in shown if columns.get(name))


def shown_columns(project: Project) -> list[str]:
    return list(Project.objects.values_list("shown_query_columns", flat=True).get(pk=project.pk))


def query_column_names(project: Project) -> list[str]:
    """Returns the other columns that the queries have, or that are shown."""
    stored = project.queries.exclude(text="").exclude(columns={}).values_list("columns", flat=True)
    return sorted({*project.shown_query_columns, *(name for names in stored.iterator() for name in names)})


@transaction.atomic
def show_query_columns(*, project: Project, names: Sequence[str]) -> None:
    """Shows these columns with each query, and no others. People's labels go on counting."""
    project.locked()
    if unknown := set(names) - set(query_column_names(project)):
        raise BadInput(f"No query has a column called {quoted(*sorted(unknown))}.")
    Project.objects.filter(pk=project.pk).update(shown_query_columns=sorted(set(names)))
    refresh_contexts(project)


def refresh_contexts(project: Project) -> None:
    """Brings each query's context in line with its columns and the lead's choice."""
    shown, edits = shown_columns(project), {}
    for query in project.queries.exclude(text="").exclude(columns={}, context="").iterator():
        if (context := context_text(shown, query.columns)) != query.context:
            texts = {name: getattr(query, name) for name in QUERY_FIELDS}
            edits[query.pk] = (
                query_body(*texts.values()),
                query_body(*(texts | {"context": context}).values()),
            )
    if edits:
        edit_texts(project, "query", edits, Decision.KEEP)
