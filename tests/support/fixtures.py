"""The fixtures that most tests start from. Models are imported late, since Django isn't set up yet."""

import pytest

from tests.support.judging import scripted_endpoint
from tests.support.stand_in import running_stand_in


@pytest.fixture
def stand_in():
    with running_stand_in() as model:
        yield model


@pytest.fixture
def project(db):
    from tests.support.builders import make_project

    return make_project()


@pytest.fixture
def lead(project):
    from tests.support.builders import make_member

    return make_member(project, "lena", "lead")


@pytest.fixture
def annotator(project):
    from tests.support.builders import make_member

    return make_member(project, "ana")


@pytest.fixture
def lead_client(client, lead):
    client.force_login(lead.user)
    return client


@pytest.fixture(scope="module")
def demo(django_db_setup, django_db_blocker, tmp_path_factory):
    from django.db import transaction

    from tests.support.routes import project_with_everything

    with django_db_blocker.unblock(), transaction.atomic():
        yield project_with_everything(tmp_path_factory.mktemp("demo"))
        transaction.set_rollback(True)


@pytest.fixture
def endpoint():
    with scripted_endpoint() as server:
        yield server
