from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from django.db import transaction

from core.errors import BadInput
from labelling.formats.options import DEFAULTS, ReadOptions
from labelling.models.project import Project
from labelling.models.query_set import QuerySetKind, QuerySetRecord

USUAL_SIZE, MOST_QUERIES = 150, 10_000
MOST_SEED = 2**31 - 1


def sample_query_log(
    *,
    project: Project,
    path: Path,
    size: int = USUAL_SIZE,
    seed: int = 0,
    count_column: str = "",
    options: ReadOptions = DEFAULTS,
) -> QuerySetRecord:
    """Adds a sample of a search log's queries.

    The same log, size and seed give the same queries, so repeating it changes nothing.
    """
    from labelling.formats.logs import read_query_log
    from labelling.stats.strata import STRATA, sample_strata, with_strata

    check_size_and_seed(size, seed)
    log = with_strata(read_query_log(path, options, count_column))
    drawn = sample_strata(log, size, seed)
    strata = {}
    for name in STRATA:
        part = log.filter(stratum=name)["searches"]
        strata[name] = {
            "queries": len(part),
            "searches": part.sum(),
            "drawn": drawn.filter(stratum=name).height,
        }
    with path.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()
    settings = {"file": path.name, "sha256": digest, "size": size, "seed": seed, "strata": strata}
    shares = ", ".join(
        f"{part['drawn']:,} of {part['queries']:,} in the {name}" for name, part in strata.items()
    )
    whole = f"{log['searches'].sum():,} searches in {path.name}"
    summary = f"Drew {drawn.height:,} queries from {whole}, with seed {seed}: {shares}."
    with transaction.atomic():
        queries = add_queries(project, drawn.rename({"stratum": "tag"}).to_dicts(), "log", replacing=STRATA)
        record = {"kind": QuerySetKind.LOG, "settings": settings, "queries": queries, "summary": summary}
        return project.query_sets.filter(**record).first() or project.query_sets.create(**record)


def check_size_and_seed(size: int, seed: int) -> None:
    if not 1 <= size <= MOST_QUERIES or not 0 <= seed <= MOST_SEED:
        raise BadInput(
            f"A query set has 1 to {MOST_QUERIES:,} queries, and its seed is from 0 to {MOST_SEED:,}."
        )


def add_queries(
    project: Project, queries: list[dict[str, Any]], prefix: str, replacing: tuple[str, ...] = ()
) -> list[dict[str, Any]]:
    """Stores each `text` with its `tag`, and returns them with an `id`.

    A query that the project already has only gets the tag.
    """
    import polars as pl

    from labelling.actions.store_queries import store_queries
    from labelling.formats.cells import same_words

    known = {
        same_words(text): (key, text, tags)
        for key, text, tags in project.queries.values_list("key", "text", "tags")
    }
    rows, named = {}, []
    for query in queries:
        words = same_words(query["text"])
        new_key = f"{prefix}-{sha256(words.encode()).hexdigest()[:12]}"
        key, text, tags = known.get(words) or (new_key, query["text"], [])
        tags = [*(tag for tag in tags if tag not in (*replacing, query["tag"])), query["tag"]]
        rows[key] = {"query": key, "text": text, "description": query.get("description", ""), "tags": tags}
        named.append({"id": key, **query})
    if rows:
        store_queries(project=project, frame=pl.DataFrame(list(rows.values())))
    return named
