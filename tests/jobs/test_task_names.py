from importlib import import_module

import pytest

from jobs.tasks import find_task, task_name
from qrelgate.tasks import TASKS
from tests.support.tasks import start


def test_every_name_leads_to_its_function_and_back():
    assert [task_name(find_task(name)) for name in TASKS] == list(TASKS)


def test_every_task_of_the_first_release_still_has_its_name():
    assert set(import_module("jobs.migrations.0002_stable_task_names").NAMES.values()) <= set(TASKS)


def test_a_function_with_no_name_cannot_be_a_job(db):
    with pytest.raises(LookupError, match="has no name"):
        start(lambda work: {})
