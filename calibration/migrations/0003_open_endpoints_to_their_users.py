"""Opens each endpoint to the projects whose judges or jobs have used it."""

import re
from typing import Any

from django.db import migrations

from llm.providers import provider_at


def open_endpoints(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model(model).objects.using(schema_editor.connection.alias)

    users = set(rows("calibration.Judge").exclude(endpoint=None).values_list("endpoint__name", "project"))
    projects = dict(rows("labelling.Project").values_list("slug", "pk"))
    for job in rows("jobs.Job").filter(scope__in=projects).iterator():
        if job.task == "synthetic_queries":
            name = job.arguments.get("options", {}).get("endpoint")
            # Only the operator could start one that names no endpoint.
            job.arguments["operator"] = name is None
            if name:
                for option in ("base_url", "api_key_env"):
                    job.arguments["options"].pop(option, None)
            job.save(update_fields=["arguments"])
            users.add((name, projects[job.scope]))
        elif job.task == "side_by_side":
            names = re.findall(
                r",\s*endpoint\s*=\s*([\w-]+)", job.arguments.get("choices", {}).get("judge", "")
            )
            users.update((name, projects[job.scope]) for name in names)
    for endpoint in rows("calibration.Endpoint"):
        endpoint.provider = provider_at(endpoint.base_url)
        endpoint.save(update_fields=["provider"])
        links = endpoint.projects.through.objects.using(schema_editor.connection.alias)
        for project in {project for name, project in users if name == endpoint.name}:
            links.create(endpoint_id=endpoint.pk, project_id=project)


class Migration(migrations.Migration):
    dependencies = [("calibration", "0002_endpoint_keys_and_projects"), ("jobs", "0003_chunk_worker")]

    operations = [migrations.RunPython(open_endpoints, migrations.RunPython.noop)]
