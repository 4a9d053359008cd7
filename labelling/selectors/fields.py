from django.db.models import QuerySet

from labelling.models.document import Document
from labelling.models.project import Project

DOCUMENTS_READ = 100


def loaded_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(body__isnull=False)


def field_names(project: Project) -> list[str]:
    """Returns the names of the shown fields, then any others that the first and last documents have."""
    documents = loaded_documents(project)
    ends = [*documents.order_by("key")[:DOCUMENTS_READ], *documents.order_by("-key")[:DOCUMENTS_READ]]
    names = [field["name"] for field in project.shown_fields] + [name for d in ends for name in d.fields]
    return list(dict.fromkeys(names))
