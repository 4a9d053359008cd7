from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from core.errors import Refused
from labelling.annotating.models import Label
from labelling.changes.models import ChangeKind
from labelling.changes.recording import record_change
from labelling.projects.actions import delete_project
from labelling.projects.selectors import get_project
from loading.uploads.actions import load_files

pytestmark = pytest.mark.django_db(transaction=True)


def elsewhere(action):
    try:
        return action(get_project("shop"))
    finally:
        connection.close()


def test_two_loads_for_one_rater_take_turns(project, write):
    def load(grade):
        path = write(f"{grade}.qrels", "".join(f"q 0 d{n} {grade}\n" for n in range(300)))
        return elsewhere(lambda mine: load_files(project=mine, kind="labels", paths=[path], annotator="Ana"))

    with ThreadPoolExecutor(2) as threads:
        assert sorted((loaded.new, loaded.changed) for loaded in threads.map(load, [1, 2])) == [
            (0, 300),
            (300, 0),
        ]
    assert Label.objects.counting().values("grade").distinct().count() == 1


def test_a_project_is_not_deleted_under_a_load_nor_loaded_once_deleted(project):
    def delete(mine):
        return delete_project(project=mine, confirm="shop", background=False)

    with record_change(project=project, kind=ChangeKind.LABELS), ThreadPoolExecutor(1) as threads:
        assert isinstance(threads.submit(elsewhere, delete).exception(), Refused)
    delete(project)
    with pytest.raises(Refused, match="deleted"), record_change(project=project, kind=ChangeKind.LABELS):
        pass
