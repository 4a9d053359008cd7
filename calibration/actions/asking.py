"""Asking a judge about a few hundred pairs, for a calibration or in the lab. It makes no labels."""

import time
from collections.abc import Callable, Sequence
from uuid import uuid4

from asgiref.sync import sync_to_async

from calibration.asking.cache import cached_replies, new_reply, usable_replies
from calibration.asking.session import with_grader
from calibration.judges.budget import Budget
from calibration.judges.crew import for_each
from calibration.judges.graders import Grader
from calibration.judges.question import Question
from calibration.models.fingerprint import Fingerprint
from calibration.models.reply import Reply
from calibration.selectors.concurrency import usual_concurrency
from calibration.selectors.questions import Item, items_of
from core.errors import Stopped
from labelling.models.pair import Pair

# Called with (done, total) about once a second. It may raise to stop the asking.
OnProgress = Callable[[int, int], object]


def ask_judge(
    *,
    fingerprint: Fingerprint,
    pairs: Sequence[Pair],
    budget: Budget | None = None,
    fresh: bool = False,
    on_progress: OnProgress | None = None,
) -> dict[int, Reply]:
    """Replies by pair. `fresh` asks past the cache, and leaves the cache as it was."""
    items = items_of(fingerprint.judge, fingerprint.parts, [pair.pk for pair in pairs])
    replies = _ask(fingerprint, items, budget, fresh, on_progress)
    return {item.pair: reply for item, reply in zip(items, replies, strict=True) if item.pair}


def ask_questions(
    *,
    fingerprint: Fingerprint,
    questions: Sequence[Question],
    budget: Budget | None = None,
    fresh: bool = False,
    on_progress: OnProgress | None = None,
) -> list[Reply]:
    """The same for text that is no stored pair, such as an altered document."""
    return _ask(fingerprint, [Item(q, q.key) for q in questions], budget, fresh, on_progress)


def _ask(
    fingerprint: Fingerprint,
    items: list[Item],
    budget: Budget | None,
    fresh: bool,
    on_progress: OnProgress | None,
) -> list[Reply]:
    cached = {} if fresh else cached_replies(usable_replies(fingerprint), items)
    # A fresh question is asked as often as it is given, and any other only once.
    places: list[int | str] = [n if fresh else item.key for n, item in enumerate(items)]
    replies: dict[int | str, Reply] = dict(cached.items())
    wanted = {place: item for place, item in zip(places, items, strict=True) if place not in replies}
    watch, total = None if fresh else uuid4(), len(replies) + len(wanted)
    unsaved: list[Reply] = []
    saved_at = time.monotonic()

    async def save() -> None:
        nonlocal saved_at, unsaved
        batch, unsaved, saved_at = unsaved, [], time.monotonic()
        await Reply.objects.abulk_create(batch)
        if on_progress:
            await sync_to_async(on_progress)(len(replies), total)

    async def ask_all(grade: Grader) -> None:
        async def ask_one(place: int | str) -> None:
            answer = await grade(wanted[place].question)
            if answer.fault:
                raise Stopped(f"{answer.failure} The replies so far are kept: run it again to go on.")
            replies[place] = new_reply(fingerprint, wanted[place], answer, watch)
            unsaved.append(replies[place])
            if time.monotonic() - saved_at > 1:
                await save()

        try:
            await for_each(wanted, ask_one, concurrency)
        finally:
            await save()

    concurrency = usual_concurrency(fingerprint.judge)
    if wanted:
        with_grader(fingerprint, budget or Budget(), concurrency, ask_all)
    return [replies[place] for place in places]
