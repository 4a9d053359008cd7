"""Made-up data, seeded: many short queries, some long documents, and a true grade for every pair."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tests.support.made_up_words import Words

PAIRS_A_QUERY, RESULTS = 50, 10
LONG_EVERY, LONG_TIMES = 1000, 100
SLIPS = 0.25


@dataclass(frozen=True)
class Size:
    pairs: int
    annotators: int
    runs: int
    # How many there are of each thing that piles up, such as judges and evaluations.
    saved: int


class Data:
    """A document's title has as many of its query's three words as its grade, so keyword overlap is right."""

    def __init__(self, size: Size) -> None:
        self.size, self.random = size, np.random.default_rng(0)
        words, place = Words(self.random), np.arange(size.pairs)
        count = size.pairs // PAIRS_A_QUERY
        self.queries = pl.DataFrame({"key": [f"q{n}" for n in range(count)], "text": words.texts(count, 3)})
        asked, text = self.queries[place // PAIRS_A_QUERY], pl.col("text")
        self.pairs = pl.DataFrame(
            {
                "query": asked["key"],
                "document": "d" + pl.Series(place).cast(pl.String),
                "grade": self.random.choice(4, size.pairs, p=[0.4, 0.25, 0.2, 0.15]),
            }
        )
        self.documents = self.pairs.with_columns(
            asked=asked["text"], text=words.texts(size.pairs, 30)
        ).select(
            key="document",
            body=pl.struct(
                title=pl.col("asked").str.split(" ").list.head("grade").list.join(" "),
                text=text.repeat_by(pl.Series(np.where(place % LONG_EVERY, 1, LONG_TIMES))).list.join(" "),
            ).struct.json_encode(),
        )

    def run(self, number: int) -> pl.DataFrame:
        """`query, document, rank`. Later runs are better."""
        grades = self.pairs["grade"].to_numpy().reshape(-1, PAIRS_A_QUERY)
        scores = grades * (number + 1) / 50 + self.random.random(grades.shape)
        best = np.argsort(-scores)[:, :RESULTS] + PAIRS_A_QUERY * np.arange(len(grades))[:, None]
        ranks = np.tile(np.arange(1, RESULTS + 1), len(grades))
        return self.pairs[best.ravel()].select("query", "document", rank=ranks)

    def answers(self) -> pl.DataFrame:
        """`place, annotator, grade`: what two annotators would say of each pair."""
        pairs, annotators = self.size.pairs, self.size.annotators
        first = self.random.integers(annotators, size=pairs)
        second = (first + self.random.integers(1, annotators, size=pairs)) % annotators
        slips = self.random.choice([-1, 0, 1], 2 * pairs, p=[SLIPS / 2, 1 - SLIPS, SLIPS / 2])
        return pl.DataFrame(
            {
                "place": np.arange(pairs).repeat(2),
                "annotator": np.column_stack([first, second]).ravel(),
                "grade": (self.pairs["grade"].to_numpy().repeat(2) + slips).clip(0, 3),
            }
        )
