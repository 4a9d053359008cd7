from collections.abc import Collection, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from calibration.drift.statistics import BASELINE_REPEATS, CANARIES, CLOSING_MARGIN, Tally, read_check
from calibration.judges.asking import ask_questions
from calibration.judges.cache import cached_replies
from calibration.judges.fingerprints import forget_replies
from calibration.judges.models import Fingerprint, Reply
from calibration.judges.selectors import pair_questions
from core.errors import Refused, Stopped
from labelling.pool.models import Pair
from llm.budget import Amount, Budget
from llm.runner import OnProgress


def measure_canaries(
    *,
    fingerprint: Fingerprint,
    pairs: Sequence[Pair],
    budget: Budget | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, Any]:
    """How often the judge differs from itself, on the first of these pairs.

    Even the first answer is asked afresh. Against a cached one, a model that was swapped since would pass
    for a noisy one, and nothing could then count as drift.
    """
    items = pair_questions(fingerprint.judge, fingerprint.parts, [pair.pk for pair in pairs[:CANARIES]])
    questions = [item.question for item in items] * (1 + BASELINE_REPEATS)
    cached = cached_replies(fingerprint.replies.all(), items)
    if budget and cached:
        _require_room(budget, len(questions), cached.values())
    replies = ask_questions(
        fingerprint=fingerprint, questions=questions, budget=budget, fresh=True, on_progress=on_progress
    )
    grades = [reply.grade for reply in replies]
    first, repeats = grades[: len(items)], grades[len(items) :]
    baseline = Tally(
        sum(a != b for a, b in zip(first * BASELINE_REPEATS, repeats, strict=True)), len(repeats)
    )

    answers = list(zip(items, first, strict=True))
    differs = [cached[item.key].grade != grade for item, grade in answers if item.key in cached]
    if read_check(baseline=baseline, rounds=[Tally(sum(differs), len(differs))], number=1) == "drifted":
        forget_replies(fingerprint=fingerprint)
        raise Refused(
            f"Asked again, {fingerprint.judge.name} changed {sum(differs)} of the {len(differs)} answers "
            "that it passed with, so the model behind its name has changed. Calibrate again."
        )
    stored = fingerprint.canary_sets.create(
        canaries=[{"question": asdict(item.question), "grade": grade} for item, grade in answers]
    )
    return {"set": stored.pk, "pairs": len(items), **baseline._asdict()}


def _require_room(budget: Budget, calls: int, earlier: Collection[Reply]) -> None:
    """Canaries' answers aren't cached, so a part of them would be paid for and lost."""
    tokens = fmean(reply.input_tokens + reply.output_tokens for reply in earlier)
    usual = Amount(1, tokens, fmean(reply.cost for reply in earlier))
    if needed := budget.lacks(usual * round(calls * CLOSING_MARGIN)):
        raise Stopped(
            f"Freezing the judge takes about {needed} in one go, and the budget hasn't that much left. "
            "Calibrate again with a budget that has: the replies so far are kept."
        )
