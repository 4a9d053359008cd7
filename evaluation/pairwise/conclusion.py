"""What may be said of a side-by-side result. A judge that failed or contradicts itself shows no winner."""

from collections.abc import Mapping
from typing import Any

from core.wording import counted
from evaluation.scoring.verdict import TONES

Part = Mapping[str, Any]
# A judge that picks at random contradicts itself on half of the queries, and a usable one on far fewer.
MOST_INCONSISTENT = 1 / 3


def record_sentence(who: str, a: str, b: str, tally: Part) -> str:
    finding = {"better": f"preferred {b}", "worse": f"preferred {a}", "unclear": "had no clear preference"}
    record = f"{b} won {_queries(tally['wins_b'])} and {a} won {tally['wins_a']:,}"
    return f"{who} {finding[tally['outcome']]}: {record}, with {counted(tally['ties'], 'tie')}."


def answered(figures: Part) -> int:
    """The queries on which the judge gave a verdict."""
    return int(figures["wins_a"] + figures["wins_b"] + figures["ties"] - figures["equal"])


def has_failed(figures: Part) -> bool:
    return not answered(figures) and bool(figures["failed"] or figures["not_asked"])


def conclusion(judging: Part, figures: Part, people: Part | None = None) -> dict[str, str]:
    """The `sentence` on the judge's verdicts and its `tone`, which people's verdicts can lower."""
    a, b, unanswered = figures["a"], figures["b"], figures["failed"] + figures["not_asked"]
    sentence, tone = record_sentence("The judge", a, b, figures), TONES[figures["outcome"]]
    if has_failed(figures):
        cause = judging["stopped"] or figures["first_failure"]
        sentence, tone = f"The judge gave no verdict on {b} against {a}. {cause}".strip(), "bad"
    elif not answered(figures) and figures["equal"]:
        sentence = f"{a} and {b} have the same top {judging['k']} for every query that was compared."
    elif not answered(figures):
        sentence, tone = f"The judge gave no verdict on {b} against {a}: every query was skipped.", "bad"
    elif figures["inconsistent"] > MOST_INCONSISTENT * answered(figures):
        sentence = (
            f"The judge contradicts itself: on {figures['inconsistent']:,} of {_queries(answered(figures))} "
            "it named the other system once the lists were swapped. Don't rely on it; try another judge."
        )
        tone = "warn"
    elif unanswered:
        sentence, tone = (
            f"{sentence} It gave no verdict on {_queries(unanswered)}.",
            tone if tone == "bad" else "warn",
        )
    if people and tone == "good" and people["outcome"] == "worse":
        tone = "warn"
    return {"sentence": sentence, "tone": tone}


def _queries(number: int) -> str:
    return counted(number, "query", "queries")
