import pytest

from labelling.changes.models import ChangeKind
from labelling.changes.recording import record_change
from labelling.corpus.models import Document
from tests.support.builders import make_project

pytestmark = pytest.mark.django_db


def test_staged_rows_are_out_of_sight_until_they_are_published():
    project = make_project()
    with record_change(project=project, kind=ChangeKind.DOCUMENTS) as draft:
        Document.objects.create(project=project, key="d1", body="{}")
        assert not project.documents.exists()
        draft.publish("Loaded 1 document.")
    assert project.documents.count() == 1
    assert list(project.changes.values_list("number", "summary")) == [(1, "Loaded 1 document.")]


def test_a_change_that_fails_or_does_nothing_leaves_nothing():
    project = make_project()
    with pytest.raises(OSError), record_change(project=project, kind=ChangeKind.DOCUMENTS):
        Document.objects.create(project=project, key="d1", body="{}")
        raise OSError
    with record_change(project=project, kind=ChangeKind.DOCUMENTS) as draft:
        draft.publish("")
    assert not Document.with_staged.exists() and not project.changes.exists()
