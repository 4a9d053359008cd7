"""The side-by-side section of a report, as text that the terminal, Markdown and HTML share."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from core.wording import counted, listed
from evaluation.pairwise.lists import SKIPPED
from evaluation.reports.tables import Cell, Table, figure, p_value

Part = Mapping[str, Any]


@dataclass(frozen=True)
class VerdictCard:
    winner: str
    tone: str
    people: str
    reasons: list[str]
    lists: Table


@dataclass(frozen=True)
class Section:
    """One comparison. `warnings` say where the judge fell short."""

    title: str
    sentence: str
    tone: str
    check: str
    warnings: list[str]
    figures: Table
    verdicts: Table
    cards: list[VerdictCard]
    saved_as: int | None


def sections(report: Part) -> list[Section]:
    pairwise = report.get("pairwise")
    return [section(pairwise, comparison) for comparison in pairwise["comparisons"]] if pairwise else []


def section(pairwise: Part, comparison: Part) -> Section:
    return Section(
        "Side by side: {b} against {a}".format(**comparison),
        comparison["sentence"],
        comparison["tone"],
        _check(comparison["people"]),
        _warnings(pairwise, comparison),
        _figures(pairwise, comparison),
        _verdicts(comparison),
        [verdict_card(comparison, verdict) for verdict in comparison.get("verdicts", ())],
        comparison.get("id"),
    )


def stop_sentence(pairwise: Part) -> str:
    return f"The judge didn't finish. {pairwise['stopped']}" if pairwise["stopped"] else ""


def verdict_card(comparison: Part, verdict: Part) -> VerdictCard:
    answers, winner, people = verdict["answers"], verdict["winner"], verdict.get("people")
    reasons = [] if verdict["reason"] in [answer["reason"] for answer in answers] else [verdict["reason"]]
    reasons += [
        f"With {comparison[said['first']]} as list A: {_winner(comparison, said['winner'])}. {said['reason']}"
        for said in answers
    ]
    rows = [
        [Cell(str(rank)), *(Cell(result["title"] if result else "") for result in two)]
        for rank, two in enumerate(zip_longest(verdict["lists"]["a"], verdict["lists"]["b"]), 1)
    ]
    return VerdictCard(
        "tie, inconsistent" if verdict["status"] == "inconsistent" else _winner(comparison, winner),
        {"a": "bad", "b": "good", "tie": "", None: "warn"}[winner],
        _winner(comparison, people) if people else "",
        reasons,
        Table(verdict["text"], ["Rank", comparison["a"], comparison["b"]], rows),
    )


def _winner(comparison: Part, winner: str | None) -> str:
    return f"{comparison[winner]} won" if winner in ("a", "b") else winner or "no verdict"


def _queries(number: int) -> str:
    return counted(number, "query", "queries")


def _check(people: Part | None) -> str:
    if not people:
        return "No person has checked this result."
    kappa = "undefined" if people["kappa"] is None else f"{people['kappa']:z.2f}"
    if people["kappa_interval"]:
        kappa += " (95% interval {:z.2f} to {:z.2f})".format(*people["kappa_interval"])
    return (
        f"{people['sentence']} The judge agrees with them on {people['agreed']:,} of "
        f"{_queries(people['in_common'])}, and its kappa against them is {kappa}."
    )


def _warnings(pairwise: Part, comparison: Part) -> list[str]:
    unasked, failed, unread = (
        comparison["not_asked"],
        comparison["failed"],
        comparison["skipped"]["not_loaded"],
    )
    warnings = [
        pairwise["stopped"] and f"{stop_sentence(pairwise)} That left {_queries(unasked)} without a verdict.",
        failed and f"The judge failed on {_queries(failed)}, left out here. {comparison['first_failure']}",
        unread and f"Left out, as {SKIPPED['not_loaded']}: {_queries(len(unread))} ({listed(unread)}).",
        not pairwise["swap"]
        and "The lists were shown in one order, so the judge may just favour a position.",
    ]
    return [warning for warning in warnings if warning]


def _figures(pairwise: Part, comparison: Part) -> Table:
    def row(rater: str, tally: Part) -> list[Cell]:
        interval = "{:.0%} to {:.0%}".format(*tally["interval"]) if tally["interval"] else "–"
        return [
            Cell(rater),
            *(figure(tally[count], ",") for count in ("wins_b", "wins_a", "ties")),
            figure(tally.get("inconsistent") if pairwise["swap"] else None, ","),
            figure(tally["win_rate"], ".0%"),
            Cell(interval, figure=True),
            p_value(tally["p"]),
        ]

    a, b, people = comparison["a"], comparison["b"], comparison["people"]
    notes = [
        f"The top {pairwise['k']} results, judged by {pairwise['judge']}.",
        f"The win rate is that of {b} where a query has a winner, with Wilson's interval.",
        "p is from an exact two-sided sign test.",
        f"Ties include the inconsistent queries, and those with equal lists ({comparison['equal']:,}).",
        *(
            f"Skipped as {SKIPPED[reason]}: {len(queries):,}."
            for reason, queries in comparison["skipped"].items()
            if queries and reason != "not_loaded"
        ),
        *([f"Checked by {listed(people['raters'], 10)}."] if people else []),
    ]
    return Table(
        "A second opinion, which changes no metric",
        ["Rater", f"{b} won", f"{a} won", "Ties", "Inconsistent", "Win rate", "95% interval", "p"],
        [row("Judge", comparison), *([row("People", people)] if people else [])],
        " ".join(notes),
    )


def _verdicts(comparison: Part) -> Table:
    rows = [
        [
            Cell(verdict["text"]),
            Cell(_winner(comparison, verdict["winner"])),
            *([Cell(_winner(comparison, verdict["people"]))] if comparison["people"] else []),
            Cell(verdict["reason"]),
        ]
        for verdict in comparison.get("verdicts", ())
    ]
    note = "In the judge's reasons, list A is {a} and list B is {b}.".format(**comparison)
    return Table(
        "Every verdict on {b} against {a}".format(**comparison),
        ["Query", "Verdict", *(["People"] if comparison["people"] else []), "Reason"],
        rows,
        note,
        folded=True,
    )
