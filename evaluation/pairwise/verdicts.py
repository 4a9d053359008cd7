"""From the judge's answers in each order to one verdict on a query."""

from collections.abc import Sequence
from typing import Any

from core.wording import shortened
from evaluation.pairwise.asking import Reply
from evaluation.pairwise.lists import Lists, Result

LONGEST_TITLE = 120
# Which system won, by what the judge said with `a` shown first, and with `b` shown first.
MEANS = ({"A": "a", "B": "b", "tie": "tie"}, {"A": "b", "B": "a", "tie": "tie"})


def verdict_on(lists: Lists, replies: Sequence[Reply | None]) -> dict[str, Any]:
    """`replies` has one for each order, None where it wasn't asked. With no verdict, `winner` is None."""
    answers = [
        {"first": first, "winner": means[reply.value.winner], "reason": reply.value.reason}
        for first, means, reply in zip("ab", MEANS, replies, strict=False)
        if reply and reply.value
    ]
    winners = {answer["winner"] for answer in answers}
    failure = next((reply.failure for reply in replies if reply and not reply.value), "")
    if lists.equal:
        status, winner, reason = "equal", "tie", "The lists are the same."
    elif failure:
        status, winner, reason = "failed", None, failure
    elif len(answers) < len(replies):
        status, winner, reason = "not_asked", None, "The judge stopped before it had answered."
    elif len(winners) == 1:
        status, winner, reason = "judged", answers[0]["winner"], answers[0]["reason"]
    elif "tie" in winners:
        status, winner, reason = "judged", "tie", "The judge named a winner in only one of the two orders."
    else:
        status, winner, reason = "inconsistent", "tie", "The two orders gave opposite winners."
    return {
        "query": lists.key,
        "text": lists.query.text,
        "status": status,
        "winner": winner,
        "reason": reason,
        "answers": answers,
        "lists": {"a": _titles(lists.a), "b": _titles(lists.b)},
    }


def _titles(results: Sequence[Result]) -> list[dict[str, str]]:
    titles = (result.text.strip().partition("\n")[0] or result.id for result in results)
    return [
        {"document": result.id, "title": shortened(title, LONGEST_TITLE)}
        for result, title in zip(results, titles, strict=True)
    ]
