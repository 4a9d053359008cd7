from collections.abc import Callable, Mapping
from dataclasses import dataclass

import polars as pl

from evaluation.scoring.chunks import as_documents
from evaluation.scoring.collection import reach
from evaluation.scoring.options import Options
from labelling.corpus.models import Run


@dataclass(frozen=True)
class SentRun:
    """A run that comes with the request for an evaluation, to be held against one of the project's."""

    name: str
    results: pl.DataFrame
    # The fields of those of its documents that the project lacks, as JSON, by id.
    documents: Mapping[str, str]
    baseline: Run
    # Whether the project now has it too, under the same name.
    is_stored: bool
    # Given the labels and both runs' results, it returns the labels to score with.
    fill_holes: Callable[[pl.DataFrame, Mapping[str, pl.DataFrame], Options], pl.DataFrame]
    # For the report. Filling the holes may add to them.
    notes: list[str]

    def scored_results(self, labels: pl.DataFrame, options: Options, parent: pl.Expr | None) -> pl.DataFrame:
        results = self.results if parent is None else as_documents(self.results, parent, labels)
        return reach(results, labels, options.scored)
