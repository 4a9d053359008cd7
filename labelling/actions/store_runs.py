from typing import Any

import orjson
import polars as pl
from django.db import transaction
from django.utils import timezone

from labelling.actions.bulk import insert_rows
from labelling.models.project import Project
from labelling.models.run import Ranking, Run
from labelling.selectors.runs import run_frame


def store_run(*, project: Project, name: str, frame: pl.DataFrame, source: dict[str, Any]) -> Run:
    """Stores a frame of `query, document, rank` as a run.

    It replaces any run of that name, whose pairs stay in the pool.
    """
    rankings = frame.group_by("query", maintain_order=True).agg(pl.col("document").sort_by("rank"))
    lists = pl.Series([orjson.dumps(ids.to_list()).decode() for ids in rankings["document"]], dtype=pl.String)
    details = {"source": source, "query_count": rankings.height, "result_count": frame.height}
    with transaction.atomic():
        run, _ = Run.objects.update_or_create(
            project=project, name=name, defaults=details | {"created_at": timezone.now()}
        )
        run.rankings.all().delete()
        insert_rows(Ranking, rankings.select("query", documents=lists), run_id=run.pk)
    return run


def has_results(run: Run, frame: pl.DataFrame) -> bool:
    """Returns whether the run is already stored with exactly these results."""
    if run.result_count != frame.height:
        return False
    return run_frame(run).sort("query", "rank").equals(frame.sort("query", "rank"))
