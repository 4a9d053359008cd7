"""Reads judges, and turns pairs into the questions that a judge is asked."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Exists, IntegerField, OuterRef, QuerySet, Subquery, Value
from django.http import Http404

from calibration.judges.models import Fingerprint, Judge, RecordedGrade, Reply
from calibration.judges.prompt import PARSER, RENDERING, GradingPrompt, Question
from core.errors import BadInput
from labelling.corpus.display import HIDDEN, ShownField, chosen_fields, shown_fields
from labelling.corpus.models import EarlierText, OutdatedText
from labelling.corpus.readable import plain_text
from labelling.pool.models import Pair
from labelling.projects.models import Project
from labelling.rubrics.models import Rubric
from labelling.rubrics.text import without_gains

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

BATCH = 500
DOCUMENTS_SAMPLED = 200
QUERY_PARTS = ("text", "description", "narrative", "context")


def versions_of(project: Project, name: str) -> QuerySet[Judge]:
    return project.judges.filter(name=name).select_related("endpoint").order_by("-version")


def get_judge(project: Project, name: str) -> Judge:
    """Returns the newest version of the judge with this name."""
    judge = versions_of(project, name).first() if name.isprintable() else None
    if judge is None:
        raise BadInput(
            f"{project.slug} has no judge named {name!r}.",
            in_terminal=f"`qrelgate judges {project.slug}` lists them.",
        )
    return judge


def judge_or_404(project: Project, name: str) -> Judge:
    try:
        return get_judge(project, name)
    except BadInput:
        raise Http404("There is no such judge.") from None


def has_been_tried(judge: Judge) -> bool:
    """Whether any version has spent an attempt on a sample. The gate's record then rests on it."""
    attempts = judge.project.calibrations.filter(attempt__isnull=False)
    return attempts.filter(fingerprint__judge__name=judge.name).exists()


def newest_judges(project: Project, *, archived: bool = False) -> QuerySet[Judge]:
    newer = project.judges.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    return (
        project.judges.filter(~Exists(newer), archived=archived).select_related("endpoint").order_by("name")
    )


def known_parts(judge: Judge, project: Project, rubric: Rubric) -> dict[str, Any]:
    """The parts of a fingerprint that can be told without a call."""
    return {
        "kind": judge.kind,
        "model": judge.model,
        **judge.backend.fingerprint_parts(),
        "prompt": judge.prompt,
        "examples": judge.examples_under(rubric),
        "rubric": {
            "version": rubric.repeats or rubric.version,
            "instructions": rubric.instructions,
            "grades": without_gains(rubric.grades),
        },
        "rendering": {
            "version": RENDERING,
            "fields": [field["name"] for field in chosen_fields(project.shown_fields)],
            "max_document_chars": judge.backend.max_document_chars,
        },
        "parser": PARSER,
        **_image_parts(judge, project),
        # Left out while there are none, so that earlier fingerprints stay as they are.
        **({"query_columns": project.shown_query_columns} if project.shown_query_columns else {}),
        **_fit_parts(judge, project, rubric),
    }


def _fit_parts(judge: Judge, project: Project, rubric: Rubric) -> dict[str, Any]:
    """Like examples, a fit is left out once the grades mean something else."""
    if judge.fit.get("meaning") != rubric.meaning:
        return {}
    members = [known_parts(member.without_fit(), project, rubric) for member in judge.panel[1:]]
    numbers = {name: judge.fit[name] for name in ("weights", "cut_points")}
    return {"fit": {**numbers, "pairs": len(judge.fit["fitted_on"]), "members": members}}


def sits_on_a_panel(judge: Judge) -> bool:
    """Whether another judge's fit asks any version of this one."""
    ids = set(versions_of(judge.project, judge.name).values_list("pk", flat=True))
    fits = judge.project.judges.values_list("fit", flat=True)
    return any(ids.intersection(fit.get("judges", ())) for fit in fits)


def cost_a_pair(judge: Judge, replies: Sequence[Reply]) -> float | None:
    """In US dollars, and for one model at today's price. None where that, or the tokens used, is unknown."""
    backend = judge.backend
    if not (models := backend.chat_models):
        return 0.0 if backend.is_free else None
    sent = round(fmean(reply.input_tokens for reply in replies)) if replies else 0
    prices = [model.price for model in models if model.price]
    if not sent or len(prices) < len(models):
        return None
    if len(prices) > 1:
        return fmean(reply.cost for reply in replies)
    return prices[0](sent, 0, round(fmean(reply.output_tokens for reply in replies)))


def _image_parts(judge: Judge, project: Project) -> dict[str, list[str]]:
    if not (judge.endpoint and judge.endpoint.sends_images):
        return {}
    return {"image_fields": [field["name"] for field in project.shown_fields if field["kind"] == "image"]}


def sample_fields(project: Project) -> list[ShownField]:
    """The shown fields of a random few of the pool's documents."""
    pairs = project.pairs.order_by("-draw").select_related("document")[:DOCUMENTS_SAMPLED]
    return [field for pair in pairs for field in shown_fields(project.shown_fields, pair.document.fields)]


def html_part(judge: Judge, project: Project, parts: Mapping[str, Any]) -> dict[str, bool]:
    """Returns the fingerprint's `html_as_text`, if a model is asked and the pool's documents hold HTML.

    A version that undoes an edit reads as the earlier one did, so that it gets that one's freeze back.
    """
    earlier = Fingerprint.objects.filter(judge__in=versions_of(project, judge.name), forgotten=False)
    for then in earlier.order_by("-pk").values_list("parts", flat=True):
        if not changed_parts(then, parts):
            return {"html_as_text": True} if "html_as_text" in then else {}
    fields = sample_fields(project) if judge.backend.chat_models else []
    return {"html_as_text": True} if any(plain_text(f.value) != f.value for f in fields) else {}


def changed_parts(then: Mapping[str, Any], today: Mapping[str, Any]) -> list[str]:
    changes = [f"{words} changed." for name, words in PART_NAMES.items() if then[name] != today[name]]
    if then.get("query_columns") != today.get("query_columns"):
        changes.append("Which of the queries' columns are shown changed.")
    if then.get("fit") != today.get("fit"):
        changes.append("The cut points or the panel changed.")
    # A judge that was tried without images goes on without them, whatever is offered later.
    if then.get("images_sent") and then["image_fields"] != today.get("image_fields"):
        changes.append("Which images are sent changed.")
    return changes


def fingerprint_changes(fingerprint: Fingerprint) -> list[str]:
    """Says what differs today from the fingerprint, a sentence each. It makes no call."""
    project = Project.objects.get(judges=fingerprint.judge_id)
    today = known_parts(get_judge(project, fingerprint.judge.name), project, project.rubric)
    return changed_parts(fingerprint.parts, today)


class PairQuestion(NamedTuple):
    """A question for the judge, with its cache key and the pair that it is about."""

    question: Question
    key: str
    # None for an altered document, which is no stored pair.
    pair: int | None = None
    revision: int = 0


def question_builder(judge: Judge, parts: Mapping[str, Any]) -> Callable[..., Question]:
    """Returns what makes the judge's question from a document's body and a query's `QUERY_PARTS`."""
    chosen = [{"name": name, "kind": "text"} for name in parts["rendering"]["fields"]]
    if not chosen:
        today = Project.objects.values_list("shown_fields", flat=True).get(pk=judge.project_id)
        chosen = [field for field in today if field["kind"] == HIDDEN]

    def build(
        body: str | None, query: str, description: str, narrative: str, context: str, recorded: Any = None
    ) -> Question:
        fields = tuple((f.name, f.value) for f in shown_fields(chosen, json.loads(body or "{}")))
        if context and "query_columns" in parts:
            narrative = f"{narrative}\n{context}".lstrip("\n")
        return Question(query, fields, description, narrative, recorded)

    return build


def pair_questions(judge: Judge, parts: Mapping[str, Any], pair_ids: Sequence[int]) -> list[PairQuestion]:
    """Builds the question for each pair, in the order given."""
    build = question_builder(judge, parts)
    panel = judge.panel if "fit" in parts else [judge]
    sources = [member.source if member.own_backend.has_recorded_grades else None for member in panel]
    found = {}
    for start in range(0, len(pair_ids), BATCH):
        rows = _rows(
            sources if any(sources) else [None], Pair.objects.filter(pk__in=pair_ids[start : start + BATCH])
        )
        for pk, revision, body, query, description, narrative, context, *grades in rows:
            recorded = tuple(grades) if len(grades) > 1 else grades[0]
            question = build(body, query, description, narrative, context, recorded)
            found[pk] = PairQuestion(question, question.key, pk, revision)
    return [found[pk] for pk in pair_ids if pk in found]


def earlier_keys(fingerprint: Fingerprint, items: Sequence[PairQuestion]) -> Iterator[tuple[int, str]]:
    """Yields a pair with its cache key under each earlier text of its document that reads like today's."""
    questions = {item.pair: item.question for item in items if item.pair}
    outdated = OutdatedText.objects.filter(
        document=OuterRef("document"), since__lt=OuterRef("until"), until__gt=OuterRef("since")
    )
    alike = EarlierText.objects.filter(~Exists(outdated), body__isnull=False).order_by("until")
    build, ids = question_builder(fingerprint.judge, fingerprint.parts), list(questions)
    for start in range(0, len(ids), BATCH):
        texts = alike.filter(document__pairs__in=ids[start : start + BATCH])
        for pair, body in texts.values_list("document__pairs", "body"):
            yield pair, replace(questions[pair], fields=build(body, "", "", "", "", None).fields).key


def _recorded_grade(judge: Judge | None) -> Subquery | Value:
    if judge is None:
        return Value(None, IntegerField())
    grades = RecordedGrade.objects.filter(
        judge_id=judge.pk or 0,
        query=OuterRef("query__key"),
        document=OuterRef("document__key"),
    )
    # A recorded judge can't be asked again, so a query that only gained a description keeps its grades.
    outdated = OutdatedText.objects.filter(
        for_people=True, since__lte=OuterRef("revision"), until__gt=OuterRef("revision")
    )
    for part in ("document", "query"):
        grades = grades.filter(~Exists(outdated.filter(**{part: OuterRef(OuterRef(part))})))
    return Subquery(grades.values("grade"))


def _rows(recorded: Sequence[Judge | None], pairs: QuerySet[Pair]) -> list[tuple[Any, ...]]:
    columns = ["project__revision", "document__body", *(f"query__{part}" for part in QUERY_PARTS)]
    return list(pairs.values_list("pk", *columns, *map(_recorded_grade, recorded)))


def question_for(judge: Judge, pair: Pair) -> Question:
    parts = known_parts(judge, judge.project, judge.project.rubric)
    return pair_questions(judge, parts, [pair.pk])[0].question


def messages_for(judge: Judge, pair: Pair | Question) -> list[dict[str, Any]]:
    """The exact messages that a model would get today. The judge may be a draft with unsaved edits."""
    parts = known_parts(judge, judge.project, judge.project.rubric)
    if "image_fields" in parts and (probed := judge.fingerprints.filter(forgotten=False).last()):
        parts["images_sent"] = probed.parts.get("images_sent", [])
    prompt = GradingPrompt(parts | html_part(judge, judge.project, parts))
    return prompt.messages(pair if isinstance(pair, Question) else question_for(judge, pair))
