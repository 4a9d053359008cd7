import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import orjson

from core.errors import BadInput
from evaluation.pairwise.judge import PairwiseVerdict


class Cache(Protocol):
    def get(self, keys: Sequence[str]) -> dict[str, PairwiseVerdict]: ...

    def put(self, verdicts: Mapping[str, PairwiseVerdict]) -> None: ...


@dataclass(frozen=True)
class FileCache:
    """An SQLite file, which commands can share and a kill can't tear. With no path nothing is kept."""

    path: Path | None

    def get(self, keys: Sequence[str]) -> dict[str, PairwiseVerdict]:
        with self._open() as database:
            rows = database.execute(
                "SELECT key, winner, reason FROM verdicts WHERE key IN (SELECT value FROM json_each(?))",
                [orjson.dumps(keys).decode()],
            )
            return {key: PairwiseVerdict(winner, reason) for key, winner, reason in rows}

    def put(self, verdicts: Mapping[str, PairwiseVerdict]) -> None:
        with self._open() as database:
            rows = [(key, verdict.winner, verdict.reason) for key, verdict in verdicts.items()]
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
