from dataclasses import dataclass

from labelling.models.label import Label
from labelling.models.pair import Pair
from labelling.models.project import Project
from labelling.models.run import Run

# To tell whether a run is pooled, look at this many of its queries, and as many results for each.
ROWS_CHECKED = 20


@dataclass(frozen=True)
class LoadedCounts:
    queries: int
    documents: int
    labels: int
    # Named by labels, and not loaded.
    missing_queries: int
    missing_documents: int


def loaded_counts(project: Project) -> LoadedCounts:
    missing_queries = project.queries.filter(text="").count()
    missing_documents = project.documents.filter(body=None).count()
    return LoadedCounts(
        queries=project.queries.count() - missing_queries,
        documents=project.documents.count() - missing_documents,
        labels=Label.objects.current().filter(rubric=project.rubric).count(),
        missing_queries=missing_queries,
        missing_documents=missing_documents,
    )


def run_outside_pool(project: Project) -> Run | None:
    """Returns the newest run, if pooling again would add some of its top results."""
    run = project.runs.order_by("created_at").last()
    if run is None or not project.pool_size:
        return None
    depth = min(project.pool_depth, ROWS_CHECKED)
    top = {
        (row.query, key)
        for row in run.rankings.order_by("query")[:ROWS_CHECKED]
        for key in row.documents[:depth]
    }
    asked = project.queries.filter(key__in={query for query, _ in top}).exclude(text="")
    found = project.documents.filter(key__in={key for _, key in top}).exclude(body=None)
    queries, documents = dict(asked.values_list("key", "pk")), dict(found.values_list("key", "pk"))
    poolable = {
        (queries[query], documents[key]) for query, key in top if query in queries and key in documents
    }
    pooled = Pair.objects.pooled().filter(query__in=queries.values(), document__in=documents.values())
    return run if poolable - set(pooled.values_list("query", "document")) else None
