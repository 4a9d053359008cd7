from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404

from calibration.judges.prompt import PARSER, RENDERING
from calibration.models.fingerprint import Fingerprint
from calibration.models.judge import Judge
from core.errors import BadInput
from labelling.models.project import Project
from labelling.models.rubric import Rubric

PART_NAMES = {
    "kind": "The kind of judge",
    "model": "The model",
    "source": "The judge's code",
    "endpoint": "The endpoint",
    "parameters": "The parameters",
    "prompt": "The prompt",
    "examples": "The examples",
    "rubric": "The rubric",
    "rendering": "How a document is shown",
    "parser": "How a reply is read",
}


def versions_of(project: Project, name: str) -> QuerySet[Judge]:
    return project.judges.filter(name=name).select_related("endpoint").order_by("-version")


def get_judge(project: Project, name: str) -> Judge:
    """Returns the newest version of the judge with this name."""
    judge = versions_of(project, name).first() if name.isprintable() else None
    if judge is None:
        raise BadInput(
            f"{project.slug} has no judge named {name!r}. `qrelgate judges {project.slug}` lists them."
        )
    return judge


def judge_or_404(project: Project, name: str) -> Judge:
    try:
        return get_judge(project, name)
    except BadInput:
        raise Http404("There is no such judge.") from None


def newest_judges(project: Project) -> QuerySet[Judge]:
    newer = project.judges.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    return project.judges.filter(~Exists(newer)).select_related("endpoint").order_by("name")


def known_parts(judge: Judge, project: Project, rubric: Rubric) -> dict[str, Any]:
    """The parts of a fingerprint that can be told without a call."""
    return {
        "kind": judge.kind,
        "model": judge.model,
        **judge.backend.fingerprint_parts(),
        "prompt": judge.prompt,
        "examples": judge.examples,
        "rubric": {"version": rubric.version, "instructions": rubric.instructions, "grades": rubric.grades},
        "rendering": {
            "version": RENDERING,
            "fields": [field["name"] for field in project.shown_fields],
            "max_document_chars": judge.backend.max_document_chars,
        },
        "parser": PARSER,
    }


def changed_parts(then: Mapping[str, Any], today: Mapping[str, Any]) -> list[str]:
    return [f"{words} changed." for name, words in PART_NAMES.items() if then[name] != today[name]]


def fingerprint_changes(fingerprint: Fingerprint) -> list[str]:
    """Says what differs today from the fingerprint, a sentence each. It makes no call."""
    project = Project.objects.get(judges=fingerprint.judge_id)
    today = known_parts(get_judge(project, fingerprint.judge.name), project, project.rubric)
    return changed_parts(fingerprint.parts, today)
