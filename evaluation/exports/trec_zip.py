"""Writes qrels, queries and runs as one zip of TREC files, under ids that TREC can hold."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import polars as pl

from evaluation.exports.formats import SPACE

# A per cent sign is encoded too, so that no two ids become one.
UNFIT = re.compile(rf"{SPACE}|%|^#")
ROWS_A_PIECE = 50_000
BYTES_A_PIECE = 1 << 20
HOW_TO_READ = """{provenance}

Score a run with:

    trec_eval -c -l {relevant_from} -m all_trec qrels.txt runs/NAME.run

In every file, an id's spaces, per cent signs and leading # are encoded as in a web address: "red dress"
is red%20dress. A run's scores only keep its order. trec_eval takes a grade as its own gain, and with -c it
gives 0 for a query that a run lacks.
"""


def with_trec_ids(frame: pl.DataFrame) -> pl.DataFrame:
    def encoded(ids: pl.Series) -> pl.Series:
        unfit = ids.filter(ids.str.contains(UNFIT.pattern)).unique()
        return ids.replace({key: UNFIT.sub(lambda found: quote(found[0]), key) for key in unfit})

    return frame.with_columns(encoded(frame[name]) for name in ("query", "document") if name in frame)


def lines(frame: pl.DataFrame, line: pl.Expr) -> Iterator[bytes]:
    for piece in frame.iter_slices(ROWS_A_PIECE):
        yield piece.select(line).write_csv(include_header=False, quote_style="never").encode()


def qrels_lines(qrels: pl.DataFrame) -> Iterator[bytes]:
    return lines(qrels, pl.format("{} 0 {} {}", "query", "document", "grade"))


def write_trec_zip(
    qrels: pl.DataFrame,
    *,
    queries: dict[str, str],
    runs: Iterable[tuple[str, pl.DataFrame]],
    provenance: str,
    relevant_from: int,
) -> Iterator[bytes]:
    texts = pl.DataFrame(sorted(queries.items()), {"query": pl.String, "text": pl.String}, orient="row")
    one_line = pl.col("text").str.replace_all(f"{SPACE}+", " ")
    how = HOW_TO_READ.format(provenance=provenance, relevant_from=relevant_from)
    with TemporaryFile() as file:
        with ZipFile(file, "w") as archive:
            _add(archive, "README.txt", [how.encode()])
            _add(archive, "qrels.txt", qrels_lines(with_trec_ids(qrels)))
            known = with_trec_ids(texts.filter(pl.col("text") != ""))
            _add(archive, "queries.tsv", lines(known, pl.format("{}\t{}", "query", one_line)))
            taken: set[str] = set()
            for name, run in runs:
                tag = _unused_name(name, taken)
                # Scores that fall with the rank leave no tie for a reader to break its own way.
                score = pl.col("rank").max() - pl.col("rank") + 1
                results = with_trec_ids(run.drop_nulls()).with_columns(score=score)
                line = pl.format("{} Q0 {} {} {} {}", "query", "document", "rank", "score", pl.lit(tag))
                _add(archive, f"runs/{tag}.run", lines(results, line))
        file.seek(0)
        yield from iter(partial(file.read, BYTES_A_PIECE), b"")


def _unused_name(name: str, taken: set[str]) -> str:
    """Returns a name that is safe for a file on any system, and adds it to those taken."""
    plain = candidate = re.sub(r"[^\w.-]+", "_", name).lstrip(".")[:60] or "run"
    while candidate.casefold() in taken:
        candidate = f"{plain}-{len(taken) + 1}"
        plain = candidate
    taken.add(candidate.casefold())
    return candidate


def _add(archive: ZipFile, name: str, pieces: Iterable[bytes]) -> None:
    # With ZipInfo's fixed date, the same content gives the same digest.
    member = ZipInfo(name)
    member.compress_type, member.external_attr = ZIP_DEFLATED, 0o644 << 16
    with archive.open(member, "w", force_zip64=name.startswith("runs/")) as stream:
        for piece in pieces:
            stream.write(piece)
