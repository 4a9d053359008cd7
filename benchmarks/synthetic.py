"""Made-up collections of any size, seeded: `python -m benchmarks.synthetic FOLDER PAIRS`.

Each query has 100 results, and each result is a document of its own of about 350 characters.
"""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from tests.support.made_up_words import Words

DEPTH = 100
WORDS_A_DOCUMENT = 50
DOCUMENTS_A_BLOCK = 20_000


@dataclass(frozen=True)
class Collection:
    queries: Path
    documents: Path
    run: Path
    qrels: Path

    @classmethod
    def within(cls, folder: Path) -> "Collection":
        return cls(
            *(folder / name for name in ("queries.tsv", "documents.tsv", "system.run", "simulated.qrels"))
        )

    def commands(self, project: str) -> list[list[str]]:
        """What loads it into a project and pools it."""
        files = {"queries": self.queries, "documents": self.documents, "runs": self.run}
        loads = [["load", project, kind, str(path)] for kind, path in files.items()]
        return [*loads, ["pool", project, "--depth", str(DEPTH)]]


def write_collection(folder: Path, pairs: int, seed: int = 0) -> Collection:
    """Writes queries.tsv, documents.tsv, system.run and simulated.qrels, with grades 0–3."""
    folder.mkdir(parents=True, exist_ok=True)
    files = Collection.within(folder)
    random = np.random.default_rng(seed)
    texts = Words(random).texts
    place = np.arange(pairs)
    results = pl.DataFrame(
        {
            "query": place // DEPTH + 1,
            "document": random.permutation(pairs) * 7 + 1,
            "rank": place % DEPTH + 1,
        }
    )
    queries = results["query"].unique().sort()
    pl.DataFrame([queries, texts(len(queries), 3)]).write_csv(
        files.queries, separator="\t", include_header=False
    )
    with files.documents.open("wb") as stream:
        for block in results.select(pl.col("document").sort()).iter_slices(DOCUMENTS_A_BLOCK):
            documents = block.with_columns(text=texts(block.height, WORDS_A_DOCUMENT))
            documents.write_csv(stream, separator="\t", include_header=False)
    run = results.select(
        "query", pl.lit("Q0"), "document", "rank", score=1 / pl.col("rank"), tag=pl.lit("system")
    )
    run.write_csv(files.run, separator=" ", include_header=False, float_precision=6)
    grades = pl.Series(random.choice(4, pairs, p=[0.5, 0.25, 0.15, 0.1]))
    qrels = results.select("query", pl.lit(0), "document", grade=grades)
    qrels.write_csv(files.qrels, separator=" ", include_header=False)
    return files


def make_project(home: Path, pairs: int, project: str = "bench") -> Collection:
    """A pooled project with no labels, in the data folder `home`."""
    files = write_collection(home / "files", pairs)
    for words in [["create", project], *files.commands(project)]:
        subprocess.run(
            [sys.executable, "-m", "qrelgate", *words],
            env=os.environ | {"QRELGATE_HOME": str(home)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return files


if __name__ == "__main__":
    write_collection(Path(sys.argv[1]), int(sys.argv[2]))
