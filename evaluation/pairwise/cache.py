import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from core.errors import BadInput
from evaluation.pairwise.judge import PairwiseVerdict
from llm.replies import Answer


@dataclass(frozen=True)
class FileCache:
    """Caches verdicts in an SQLite file, which commands can share and a kill can't tear.

    With no path nothing is kept.
    """

    path: Path | None

    def get(self, keys: Sequence[str]) -> dict[str, Answer[PairwiseVerdict]]:
        with self._open() as database:
            rows = database.execute(
                "SELECT key, winner, reason FROM verdicts WHERE key IN (SELECT value FROM json_each(?))",
                [orjson.dumps(keys).decode()],
            )
            return {key: Answer(PairwiseVerdict(winner, reason)) for key, winner, reason in rows}

    def put(self, answers: Mapping[str, Answer[PairwiseVerdict]]) -> None:
        with self._open() as database:
            rows = [(key, a.value.winner, a.value.reason) for key, a in answers.items() if a.value]
            database.executemany("INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path or ":memory:", timeout=30)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, winner, reason)")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise BadInput(f"It can't be used as a cache: {error}.", file=str(self.path)) from error
