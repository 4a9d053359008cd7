"""Tuning a judge on pairs that no calibration will use."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from calibration.actions.asking import ask_judge
from calibration.actions.fingerprints import settle_fingerprint
from calibration.actions.judges import Example, checked_prompt, create_judge, stored_examples
from calibration.judges.backends import parse_judge_spec
from calibration.judges.prompt import DEFAULT_PROMPT
from calibration.models.judge import Judge
from calibration.selectors.examples import suggested_examples
from calibration.selectors.lab_pairs import lab_pairs, pairs_for_lab
from calibration.selectors.samples import PEOPLE_A_PAIR
from calibration.selectors.tryouts import example_ids
from core.errors import BadInput, Refused
from labelling.actions.queue import request_labels
from labelling.models.pair import Pair
from labelling.models.project import Project
from labelling.models.queue import Reason


def require_lab_pairs(project: Project, *, sample: bool = False) -> list[Pair]:
    if pairs := list(pairs_for_lab(project, sample=sample)):
        return pairs
    raise Refused("The practice set is empty. It is a fifth of the pool, so load runs and pool them first.")


def queue_practice_set(*, project: Project) -> int:
    pairs = [pair.pk for pair in require_lab_pairs(project)]
    request_labels(project=project, pair_ids=pairs, overlap=PEOPLE_A_PAIR, reason=Reason.PRACTICE)
    return len(pairs)


def try_judge(*, judge: Judge, sample: bool = False, **asking: Any) -> int:
    """Asks about the practice set, or the unsealed sample. It spends no attempt and makes no label."""
    examples = example_ids(judge)
    pairs = [pair for pair in require_lab_pairs(judge.project, sample=sample) if pair.pk not in examples]
    fingerprint = settle_fingerprint(judge=judge, budget=asking.get("budget"))
    return len(ask_judge(fingerprint=fingerprint, pairs=pairs, **asking))


def choose_examples(*, judge: Judge, chosen: Sequence[dict[str, Any]]) -> Judge:
    """Each has a `pair`. A `grade` or `reason` that is left out is the people's."""
    practice = {pair.pk: pair for pair in lab_pairs(judge.project)}
    suggested, examples = suggested_examples(judge.project, list(practice.values())), {}
    for choice in chosen:
        pk, suggestion = choice["pair"], suggested.get(choice["pair"])
        if pk not in practice or pk in examples:
            raise BadInput(f"Pair {pk} is {'given twice' if pk in examples else 'not in the practice set'}.")
        grade = choice.get("grade", suggestion and suggestion.grade)
        if grade is None:
            raise BadInput(f"Nobody has graded pair {pk}, so give its grade.")
        reason = choice.get("reason", suggestion.reason if suggestion and suggestion.grade == grade else "")
        examples[pk] = Example(practice[pk].case.pair, grade, reason)
    return create_judge(
        project=judge.project, name=judge.name, spec=None, examples=list(examples.values()), operator=False
    )


def draft_judge(
    *,
    judge: Judge,
    spec: str | None = None,
    prompt: str | None = None,
    examples: Sequence[Example] | None = None,
) -> Judge:
    """The judge with these edits, unsaved, to see the messages that it would get."""
    if not judge.backend.has_prompt:
        raise BadInput("Only a model at an endpoint gets messages.")
    draft = copy(judge)
    if spec is not None:
        draft.options = parse_judge_spec(spec).options
    if prompt is not None:
        draft.prompt = checked_prompt(prompt) or DEFAULT_PROMPT
    if examples is not None:
        draft.examples = stored_examples(draft, examples)
    return draft
