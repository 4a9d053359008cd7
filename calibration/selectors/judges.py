from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404

from calibration.judges.digest import changed_parts
from calibration.judges.model import Model
from calibration.judges.own_code import source_digest
from calibration.judges.prompt import PARSER, RENDERING
from calibration.judges.spec import PARAMETERS
from calibration.models.fingerprint import Fingerprint
from calibration.models.judge import Judge, Kind
from core.errors import BadInput, Refused
from labelling.models.project import Project
from labelling.models.rubric import Rubric


def versions_of(project: Project, name: str) -> QuerySet[Judge]:
    return project.judges.filter(name=name).select_related("endpoint").order_by("-version")


def get_judge(project: Project, name: str) -> Judge:
    """Its newest version."""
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


def model_of(judge: Judge, parts: Mapping[str, Any] | None = None) -> Model | None:
    """None for a judge that calls no endpoint. With a fingerprint's parts, the address must be theirs."""
    if judge.endpoint is None:
        return None
    if parts and parts["endpoint"] != judge.endpoint.base_url:
        raise Refused(f"The endpoint {judge.endpoint} has moved, so {judge.name} needs a new calibration.")
    address = {"base_url": judge.endpoint.base_url, "api_key_env": judge.endpoint.api_key_env}
    return Model.of(judge.model, {**judge.options, **address})


def known_parts(judge: Judge, project: Project, rubric: Rubric) -> dict[str, Any]:
    """The parts of a fingerprint that can be told without a call."""
    is_code = judge.kind == Kind.CODE
    return {
        "kind": judge.kind,
        "model": judge.model,
        "source": source_digest(judge.model) if is_code else "",
        "endpoint": judge.endpoint.base_url if judge.endpoint else "",
        "parameters": {name: value for name, value in judge.options.items() if is_code or name in PARAMETERS},
        "prompt": judge.prompt,
        "examples": judge.examples,
        "rubric": {"version": rubric.version, "instructions": rubric.instructions, "grades": rubric.grades},
        "rendering": {
            "version": RENDERING,
            "fields": [field["name"] for field in project.shown_fields],
            "max_document_chars": None if is_code else judge.options.get("max_document_chars"),
        },
        "parser": PARSER,
    }


def fingerprint_changes(fingerprint: Fingerprint) -> list[str]:
    """What differs today, a sentence each. It makes no call."""
    project = Project.objects.get(judges=fingerprint.judge_id)
    today = known_parts(get_judge(project, fingerprint.judge.name), project, project.rubric)
    return changed_parts(fingerprint.parts, today)
