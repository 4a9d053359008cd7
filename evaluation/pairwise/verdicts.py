"""Turns answers into a verdict on each query, and counts the judge's and the people's verdicts alike."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core.wording import shortened
from evaluation.pairwise.conclusion import record_sentence
from evaluation.pairwise.judge import PairwiseVerdict
from evaluation.pairwise.lists import Lists, Result
from evaluation.scoring.significance import sign_test
from labelling.agreement.intervals import wilson
from labelling.agreement.kappa import every_two
from llm.replies import Answer

Reply = Answer[PairwiseVerdict]
ALPHA = 0.05
ORDERED = {"a": 0, "tie": 1, "b": 2}
LONGEST_TITLE = 120
# Which system won, by what the judge said with `a` shown first, and with `b` shown first.
MEANS = ({"A": "a", "B": "b", "tie": "tie"}, {"A": "b", "B": "a", "tie": "tie"})


def verdict_on(lists: Lists, replies: Sequence[Reply | None]) -> dict[str, Any]:
    """Combines the judge's answers in each order into one verdict on a query.

    A reply is None where that order wasn't asked. With no verdict, `winner` is None.
    """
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


def tally(winners: Iterable[str | None], a: str, b: str, who: str) -> dict[str, Any]:
    """Counts wins and ties, and tests them. The win rate is b's, among the queries that have a winner."""
    counts = Counter(winners)
    decided, p = counts["a"] + counts["b"], sign_test(counts["b"], counts["a"])
    outcome = "unclear" if p > ALPHA else "better" if counts["b"] > counts["a"] else "worse"
    figures = {
        "wins_a": counts["a"],
        "wins_b": counts["b"],
        "ties": counts["tie"],
        "win_rate": counts["b"] / decided if decided else None,
        "interval": wilson(counts["b"], decided) if decided else None,
        "p": p,
        "outcome": outcome,
    }
    return {**figures, "sentence": record_sentence(who, a, b, figures)}


def majority(choices: Sequence[str]) -> str:
    """The commonest choice, or a tie where two are equally common."""
    (first, most), *others = Counter(choices).most_common(2)
    return "tie" if others and others[0][1] == most else first


def people_result(people: Mapping[int, str], judge: Mapping[int, str], a: str, b: str) -> dict[str, Any]:
    """Tallies people's winners, with Cohen's kappa against the judge on the queries that both decided."""
    ratings: dict[str, Any] = {
        rater: {query: ORDERED[winner] for query, winner in winners.items()}
        for rater, winners in (("people", people), ("judge", judge))
    }
    (agreement,) = every_two(ratings, grades=len(ORDERED), relevant_from=1)
    interval = agreement.intervals["kappa"]
    return {
        **tally(people.values(), a, b, "People"),
        "queries": len(people),
        "in_common": agreement.n,
        "agreed": sum(judge.get(query) == winner for query, winner in people.items()),
        "kappa": agreement.kappa,
        "kappa_interval": interval and list(interval),
    }
