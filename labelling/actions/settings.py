import json
import re
from collections.abc import Mapping, Sequence

from core.errors import BadInput
from core.fields import max_length_of
from labelling.display import KINDS
from labelling.models.project import Project
from labelling.selectors.fields import field_names, loaded_documents

MAX_TITLE = max_length_of(Project, "title")
# Joiners and spaces that languages need, though Python holds them unprintable.
SPELLING_MARKS = re.compile("[\u200c\u200d\xa0\u202f\u3000]")
NEW_FIELDS = "Judges see the fields that people see, so after a change each needs a new calibration."


def change_settings(
    *,
    project: Project,
    title: str | None = None,
    highlight_query: bool | None = None,
    shown_fields: Sequence[Mapping[str, str]] | None = None,
) -> None:
    """Changes a project's settings.

    A setting that is None stays as it is, and an empty list of fields shows them all.
    """
    changes: dict[str, object] = {}
    if title is not None:
        changes["title"] = checked_title(title)
    if highlight_query is not None:
        changes["highlight_query"] = highlight_query
    if shown_fields is not None:
        _check_fields(project, shown_fields)
        changes["shown_fields"] = [{"name": field["name"], "kind": field["kind"]} for field in shown_fields]
    Project.objects.filter(pk=project.pk).update(**changes)
    project.refresh_from_db()


def checked_title(title: str) -> str:
    if not 0 < len(title.strip()) <= MAX_TITLE or not SPELLING_MARKS.sub("", title).isprintable():
        raise BadInput(f"A project's title is one line of 1 to {MAX_TITLE} characters.")
    return title.strip()


def _check_fields(project: Project, fields: Sequence[Mapping[str, str]]) -> None:
    if len({field["name"] for field in fields}) < len(fields):
        raise BadInput("A field can be shown only once.")
    known = field_names(project)
    for field in fields:
        name = field["name"]
        if field["kind"] not in KINDS:
            raise BadInput(f"{name!r} can be shown as one of {', '.join(KINDS)}; not as {field['kind']!r}.")
        if name not in known and not _is_rare_field(project, name):
            hint = f"Their fields include {', '.join(known[:20])}." if known else "Load the documents first."
            raise BadInput(f"No document has a field named {name!r}. {hint}")


def _is_rare_field(project: Project, name: str) -> bool:
    as_key = json.dumps(name, ensure_ascii=False) + ":"
    return name.isprintable() and loaded_documents(project).filter(body__contains=as_key).exists()
