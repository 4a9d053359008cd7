from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from core.wording import shortened
from labelling.annotating.models import Label
from labelling.changes.models import ChangeKind
from labelling.corpus.display import heading
from labelling.corpus.models import Document, Run
from labelling.pool.models import Pair
from labelling.projects.models import Project

DOCUMENTS_READ = 100

HEADING = 110

# To tell whether a run is pooled, look at this many of its queries, and as many results for each.
ROWS_CHECKED = 20


def loaded_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(body__isnull=False)


def field_names(project: Project) -> list[str]:
    """Returns the names of the shown fields, then any others that the first and last documents have."""
    documents = loaded_documents(project)
    ends = [*documents.order_by("key")[:DOCUMENTS_READ], *documents.order_by("-key")[:DOCUMENTS_READ]]
    names = [field["name"] for field in project.shown_fields] + [name for d in ends for name in d.fields]
    return list(dict.fromkeys(names))


def heading_of(project: Project, pair: Pair) -> str:
    return shortened(heading(project.shown_fields, pair.document.fields) or pair.document.key, HEADING)


@dataclass(frozen=True)
class LoadedCounts:
    queries: int
    documents: int
    labels: int
    # Named by labels, and not loaded.
    missing_queries: int
    missing_documents: int


def loaded_counts(project: Project) -> LoadedCounts:
    blank_queries, blank_documents = project.queries.filter(text=""), project.documents.filter(body=None)
    missing_queries, missing_documents = blank_queries.count(), blank_documents.count()
    queries, documents = (
        project.queries.count() - missing_queries,
        project.documents.count() - missing_documents,
    )
    taken_out = project.changes.filter(Q(kind=ChangeKind.REMOVAL) | Q(undone_at__isnull=False))
    if (missing_queries or missing_documents) and taken_out.exists():
        # What was removed or undone leaves blank rows that no label names. Finding them takes longer.
        labels = Label.objects.current().on_todays_text()
        missing_queries = blank_queries.filter(Exists(labels.filter(pair__query=OuterRef("pk")))).count()
        missing_documents = blank_documents.filter(
            Exists(labels.filter(pair__document=OuterRef("pk")))
        ).count()
    return LoadedCounts(
        queries=queries,
        documents=documents,
        labels=Label.objects.standing().filter(rubric__project=project).count(),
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
