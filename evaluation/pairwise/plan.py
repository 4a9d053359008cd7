"""What there is to ask a judge, what that would take, and the result of asking it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from core.errors import Failure
from evaluation.pairwise.backends import CONCURRENCY, PairwiseBackend
from evaluation.pairwise.conclusion import conclusion
from evaluation.pairwise.judge import PairwiseVerdict, one_line
from evaluation.pairwise.lists import Lists, SystemPair
from evaluation.pairwise.prompt import OrderedLists
from evaluation.pairwise.verdicts import Reply, tally, verdict_on
from llm.budget import Budget
from llm.cache import Cache
from llm.runner import Batch, OnProgress

MOST_FAULTS_IN_A_ROW = 8


@dataclass
class Plan:
    """A side-by-side comparison that is ready to estimate or to run."""

    judge: PairwiseBackend
    system_pairs: Sequence[SystemPair]
    k: int
    swap: bool
    cache: Cache[PairwiseVerdict]

    def orders(self, lists: Lists) -> list[OrderedLists]:
        """The orders in which the judge is shown one query's lists. Equal lists need none."""
        both = [OrderedLists(lists.query, lists.a, lists.b), OrderedLists(lists.query, lists.b, lists.a)]
        return [] if lists.equal else both if self.swap else both[:1]

    @cached_property
    def batch(self) -> Batch[OrderedLists, PairwiseVerdict]:
        """The questions for the judge, shuffled by query so that what a budget pays for is a fair sample."""
        every = [lists for systems in self.system_pairs for lists in systems.lists]
        every.sort(key=lambda lists: sha256(lists.key.encode()).digest())
        ordered = (question for lists in every for question in self.orders(lists))
        return Batch({self.judge.cache_key(question): question for question in ordered}, self.cache)

    def carry_out(
        self,
        budget: Budget,
        on_progress: OnProgress | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> dict[str, Any]:
        """Asks the judge, and returns the report's `pairwise`. An early end is told in it, and not raised."""
        replies: dict[str, Reply] = {}
        stopped = ""
        try:
            replies = self.batch.answers
            self.batch.run(
                lambda: self.judge.asker(budget),
                concurrency=CONCURRENCY,
                most_faults=MOST_FAULTS_IN_A_ROW,
                on_progress=on_progress,
                should_stop=should_stop,
            )
        except Failure as failure:
            stopped = one_line(failure)
        judging = {
            "judge": self.judge.name,
            "k": self.k,
            "swap": self.swap,
            "stopped": stopped,
            "usage": {
                "calls": int(budget.spent.calls),
                "tokens": int(budget.spent.tokens),
                "cost": budget.spent.cost if self.judge.price else None,
            },
        }
        comparisons = [self._comparison(systems, replies) for systems in self.system_pairs]
        return {**judging, "comparisons": [found | conclusion(judging, found) for found in comparisons]}

    def _comparison(self, systems: SystemPair, replies: dict[str, Reply]) -> dict[str, Any]:
        def reply_to(question: OrderedLists) -> Reply | None:
            # A judge that can't be loaded has no keys.
            return replies.get(self.judge.cache_key(question)) if replies else None

        verdicts = [verdict_on(lists, list(map(reply_to, self.orders(lists)))) for lists in systems.lists]
        statuses = Counter(verdict["status"] for verdict in verdicts)
        a, b = systems.a, systems.b
        figures = tally((verdict["winner"] for verdict in verdicts), a, b, "The judge")
        return {
            "a": a,
            "b": b,
            **figures,
            **{status: statuses[status] for status in ("equal", "inconsistent", "failed", "not_asked")},
            "first_failure": next((v["reason"] for v in verdicts if v["status"] == "failed"), ""),
            "skipped": systems.skipped,
            "people": None,
            "verdicts": verdicts,
        }
