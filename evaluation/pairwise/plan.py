"""What there is to ask a judge, what that would take, and the result of asking it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from calibration.judges.answer import Answer
from calibration.judges.budget import Budget
from core.errors import Failure
from evaluation.pairwise.asking import Reply, ask_all
from evaluation.pairwise.cache import Cache
from evaluation.pairwise.judge import one_line
from evaluation.pairwise.lists import Lists, Meeting
from evaluation.pairwise.prompt import Showing
from evaluation.pairwise.spec import Chosen
from evaluation.pairwise.tally import tally
from evaluation.pairwise.verdicts import verdict_on

Progress = Callable[[int, int], None]


@dataclass
class Plan:
    judge: Chosen
    meetings: Sequence[Meeting]
    k: int
    swap: bool
    cache: Cache

    def orders(self, lists: Lists) -> list[Showing]:
        both = [Showing(lists.query, lists.a, lists.b), Showing(lists.query, lists.b, lists.a)]
        return [] if lists.equal else both if self.swap else both[:1]

    @cached_property
    def showings(self) -> dict[str, Showing]:
        """Shuffled by query, so that what a budget pays for is a fair sample."""
        every = [lists for meeting in self.meetings for lists in meeting.lists]
        every.sort(key=lambda lists: sha256(lists.key.encode()).digest())
        return {self.judge.key(showing): showing for lists in every for showing in self.orders(lists)}

    @cached_property
    def cached(self) -> dict[str, Reply]:
        return {key: Answer(verdict) for key, verdict in self.cache.get(list(self.showings)).items()}

    @cached_property
    def unasked(self) -> dict[str, Showing]:
        return {key: showing for key, showing in self.showings.items() if key not in self.cached}

    def carry_out(
        self,
        budget: Budget,
        on_progress: Progress | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> dict[str, Any]:
        """The report's `pairwise`. Whatever ends the judge's work early is told in it, and not raised."""
        replies: dict[str, Reply] = {}

        def keep(fresh: dict[str, Reply]) -> None:
            replies.update(fresh)
            self.cache.put({key: reply.value for key, reply in fresh.items() if reply.value})
            if on_progress:
                on_progress(len(replies), len(self.showings))

        stopped = ""
        try:
            replies.update(self.cached)
            if self.unasked:
                ask_all(self.judge, self.unasked, budget, keep, should_stop)
        except Failure as failure:
            stopped = one_line(failure)
        priced = self.judge.model is None or self.judge.model.price is not None
        return {
            "judge": self.judge.name,
            "k": self.k,
            "swap": self.swap,
            "stopped": stopped,
            "usage": {
                "calls": int(budget.spent.calls),
                "tokens": int(budget.spent.tokens),
                "cost": budget.spent.cost if priced else None,
            },
            "comparisons": [self._comparison(meeting, replies) for meeting in self.meetings],
        }

    def _comparison(self, meeting: Meeting, replies: dict[str, Reply]) -> dict[str, Any]:
        def reply_to(showing: Showing) -> Reply | None:
            # A judge that can't be loaded has no keys.
            return replies.get(self.judge.key(showing)) if replies else None

        verdicts = [verdict_on(lists, list(map(reply_to, self.orders(lists)))) for lists in meeting.lists]
        statuses = Counter(verdict["status"] for verdict in verdicts)
        a, b = meeting.a, meeting.b
        figures = tally((verdict["winner"] for verdict in verdicts), a, b, "The judge")
        if verdicts and statuses["equal"] == len(verdicts):
            figures["sentence"] = f"{a} and {b} have the same top {self.k} for every query that was compared."
        elif not statuses["judged"] and not statuses["inconsistent"]:
            figures["sentence"] = f"The judge gave no verdict on {b} against {a}."
        return {
            "a": a,
            "b": b,
            **figures,
            **{status: statuses[status] for status in ("equal", "inconsistent", "failed", "not_asked")},
            "first_failure": next((v["reason"] for v in verdicts if v["status"] == "failed"), ""),
            "skipped": meeting.skipped,
            "people": None,
            "verdicts": verdicts,
        }
