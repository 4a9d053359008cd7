"""Between a labelling job and the database: what to ask comes out in chunks, and answers go in in batches."""

from collections import deque
from dataclasses import dataclass, field
from uuid import UUID

import polars as pl
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from calibration.asking.cache import reply_row
from calibration.asking.release import ROWS_A_WRITE
from calibration.judges.prompt import Graded
from calibration.models.freeze import Freeze
from calibration.models.judge_label import JudgeLabel
from calibration.models.reply import Reply
from calibration.selectors.questions import Item, items_of
from jobs.models import Chunk
from jobs.work import Work
from labelling.actions.bulk import insert_rows
from labelling.selectors.among import long_list
from llm.replies import Answer


@dataclass
class Batch:
    """A claimed chunk, or the failed pairs that are tried again, with how many are still to be stored."""

    chunk: Chunk | None
    waiting: int


@dataclass
class Order:
    """One text to grade, and every pair that shows it."""

    item: Item
    pairs: list[tuple[Batch, Item]] = field(default_factory=list)


class Outbox:
    """`take` and `store` run in the database's thread, one at a time. `put` is for the event loop.

    Rows are written without model objects, whose making would hold up both the loop and SQLite's one writer.
    """

    def __init__(self, work: Work, freeze: Freeze, watch: UUID) -> None:
        self._work, self._freeze, self._watch = work, freeze, watch
        self._open: dict[str, Order] = {}
        # No answer means that the reply is cached.
        self._answered: deque[tuple[Order, Answer[Graded] | None]] = deque()
        self.stored = 0

    def take(self, pair_ids: list[int], chunk: Chunk | None = None) -> list[Order]:
        """What must be asked: not pairs that have their label, a cached reply, or the same text under way."""
        fingerprint = self._freeze.fingerprint
        labels = self._freeze.labels.filter(pair__in=long_list(pl.Series(pair_ids)))
        revisions: dict[int | None, int] = dict(labels.values_list("pair", "revision"))
        items = items_of(fingerprint.judge, fingerprint.parts, pair_ids)
        items = [item for item in items if revisions.get(item.pair) != item.revision]
        if outdated := [item.pair for item in items if item.pair in revisions]:
            self._freeze.labels.filter(pair__in=outdated).delete()
        cached = self._trusted([item.key for item in items])
        batch, orders = Batch(chunk, len(items)), []
        for item in items:
            if item.key not in self._open:
                order = self._open[item.key] = Order(item)
                if item.key in cached:
                    self._answered.append((order, None))
                else:
                    orders.append(order)
            self._open[item.key].pairs.append((batch, item))
        if chunk and not items:
            self._work.finish(chunk)
        return orders

    def put(self, order: Order, answer: Answer[Graded]) -> None:
        self._answered.append((order, answer))

    def store(self) -> None:
        answered = [self._answered.popleft() for _ in range(len(self._answered))]
        for start in range(0, len(answered), ROWS_A_WRITE):
            part = answered[start : start + ROWS_A_WRITE]
            orders = [order for order, _ in part]
            self._store_replies([(order, answer) for order, answer in part if answer])
            self._store_labels(orders)
            self._tick_off(orders)

    def _trusted(self, keys: list[str]) -> dict[str, tuple[int, int | None]]:
        """Each key's first reply and grade, among those that a check has covered or this watch's will."""
        replies = self._freeze.fingerprint.replies.filter(key__in=long_list(pl.Series(keys, dtype=pl.String)))
        rows = replies.filter(Q(watch=None) | Q(watch=self._watch), grade__isnull=False)
        return {
            key: (pk, grade)
            for pk, key, grade in sorted(rows.values_list("pk", "key", "grade"), reverse=True)
        }

    def _store_replies(self, answered: list[tuple[Order, Answer[Graded]]]) -> None:
        rows = [reply_row(order.item, answer, self._watch) for order, answer in answered if answer.value]
        rows += [reply_row(item, a, None) for order, a in answered if not a.value for _, item in order.pairs]
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        frame = pl.DataFrame(rows, infer_schema_length=None)
        insert_rows(Reply, frame, fingerprint_id=self._freeze.fingerprint_id, created_at=now)

    def _store_labels(self, orders: list[Order]) -> None:
        replies = self._trusted([order.item.key for order in orders])
        items = [item for order in orders if order.item.key in replies for _, item in order.pairs]
        rows = [(item.pair, item.revision, *replies[item.key]) for item in items]
        frame = pl.DataFrame(rows, ["pair_id", "revision", "reply_id", "grade"], orient="row")
        insert_rows(JudgeLabel, frame, freeze_id=self._freeze.pk, released=False)
        self.stored += len(rows)

    def _tick_off(self, orders: list[Order]) -> None:
        for order in orders:
            del self._open[order.item.key]
            for batch, _ in order.pairs:
                batch.waiting -= 1
                if batch.chunk:
                    self._work.advance(1)
                    if not batch.waiting:
                        self._work.finish(batch.chunk)
