"""Wins and ties, and what they show. The judge's and the people's are counted alike."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core.wording import counted
from evaluation.stats.significance import sign_test
from labelling.stats.wilson import wilson

ALPHA = 0.05
ORDERED = {"a": 0, "tie": 1, "b": 2}


def tally(winners: Iterable[str | None], a: str, b: str, who: str) -> dict[str, Any]:
    """The win rate is b's, among the queries that have a winner. None is no verdict."""
    counts = Counter(winners)
    decided, p = counts["a"] + counts["b"], sign_test(counts["b"], counts["a"])
    outcome = "unclear" if p > ALPHA else "better" if counts["b"] > counts["a"] else "worse"
    record = f"{b} won {counted(counts['b'], 'query', 'queries')} and {a} won {counts['a']:,}"
    finding = {"better": f"preferred {b}", "worse": f"preferred {a}", "unclear": "had no clear preference"}
    sentence = f"{who} {finding[outcome]}: {record}, with {counted(counts['tie'], 'tie')}."
    return {
        "wins_a": counts["a"],
        "wins_b": counts["b"],
        "ties": counts["tie"],
        "win_rate": counts["b"] / decided if decided else None,
        "interval": wilson(counts["b"], decided) if decided else None,
        "p": p,
        "outcome": outcome,
        "sentence": sentence,
    }


def majority(choices: Sequence[str]) -> str:
    """The commonest choice, or a tie where two are equally common."""
    (first, most), *others = Counter(choices).most_common(2)
    return "tie" if others and others[0][1] == most else first


def people_result(people: Mapping[int, str], judge: Mapping[int, str], a: str, b: str) -> dict[str, Any]:
    """Both give a winner for each query that they have one for. Kappa is Cohen's, on those in both."""
    from labelling.stats.agreement import every_two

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
