from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from calibration.endpoints.models import Endpoint
from jobs.models import Job
from tests.support.builders import make_project

migration = import_module("calibration.migrations.0003_open_endpoints_to_their_users")


def test_an_earlier_endpoint_is_opened_to_the_projects_that_used_it(db):
    endpoint = Endpoint.objects.create(name="ours", base_url="https://api.anthropic.com/v1")
    judging, *_ = map(make_project, ("judging", "comparing", "writing", "idle"))
    judging.judges.create(name="j", version=1, kind="openai", endpoint=endpoint)
    Job.objects.create(
        scope="comparing", task="side_by_side", arguments={"choices": {"judge": "openai=m,endpoint=ours"}}
    )
    options = {"endpoint": "ours", "base_url": endpoint.base_url, "api_key_env": ""}
    job = Job.objects.create(scope="writing", task="synthetic_queries", arguments={"options": options})

    migration.open_endpoints(apps, SimpleNamespace(connection=connection))

    endpoint.refresh_from_db()
    job.refresh_from_db()
    assert {project.slug for project in endpoint.projects.all()} == {"judging", "comparing", "writing"}
    assert (endpoint.provider, endpoint.sends_images) == ("anthropic", False)
    assert job.arguments == {"options": {"endpoint": "ours"}, "operator": False}
