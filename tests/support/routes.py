"""Every route, and a project in which each has something to work on."""

import re
from collections.abc import Iterator, Sequence

from django.apps import apps
from django.core.files.base import ContentFile
from django.urls import URLPattern, URLResolver, get_resolver

from evaluation.ranking_checks.actions import check_ranking
from evaluation.schedules.actions import pause_schedule, save_schedule
from evaluation.spot_checks.actions import start_spot_check
from loading.engines.actions import save_engine
from loading.named_sets.actions import keep_query_set
from loading.query_sets.actions import sample_query_log
from loading.uploads.files import keep_upload
from qrelgate.demo.build import create_demo_project, fill_demo, start_demo
from tests.support.side_by_side import compare_with_mock

FROZEN = "simulated-llm"
# The model that a route's number stands for, by the word before it.
NUMBERED = {
    "labelling.Run": "runs",
    "labelling.Pair": "pool pairs gold my-labels",
    "labelling.Member": "members team",
    "labelling.Upload": "upload",
    "labelling.QuerySetRecord": "query-sets",
    "jobs.Job": "jobs",
    "calibration.Calibration": "calibrations",
    "calibration.Freeze": "certificates",
    "evaluation.Evaluation": "evaluations",
    "evaluation.TrendNote": "notes",
    "evaluation.RankingCheck": "ranking-checks",
    "evaluation.SpotCheck": "spot-checks",
    "evaluation.SideBySide": "side-by-side",
}


def all_routes(
    patterns: Sequence[URLPattern | URLResolver] = (), prefix: str = "/"
) -> Iterator[tuple[str, str, str]]:
    """Each name, route and method. A page doesn't say which methods it takes, so it has GET and POST."""
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from all_routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            view = getattr(pattern.callback, "cls", None)
            for method in ("get", "post", "put", "patch", "delete"):
                if hasattr(view, method) if view else method in ("get", "post"):
                    yield str(pattern.name), prefix + str(pattern.pattern), method


def address(route, slug):
    def value(match):
        word, kind, name = match.groups()
        model = next((model for model, words in NUMBERED.items() if word in words.split()), None)
        first = apps.get_model(model).objects.earliest("pk") if model else None
        number = getattr(first, "number", first.pk) if first else 1
        return f"{word}/{slug if name == 'project' else number if kind == 'int' else FROZEN}"

    return re.sub(r"([\w-]*)/<(\w+):(\w+)>", value, route)


def project_with_everything(folder):
    """It has been through the whole job, so that the routes have something to give away."""
    project = create_demo_project()
    fill_demo(project=project, on_step=lambda step: None)
    a, b, *_ = project.runs.values_list("name", flat=True)
    keep_upload(project=project, kind="queries", files=[ContentFile(b"q1\ttent\n", "queries.tsv")])
    compare_with_mock(project, a, b)
    start_spot_check(project=project, a=a, b=b)
    check_ranking(project=project, judge=FROZEN)
    (folder / "log.csv").write_text("query,count\ntent,9\nstove,2\n")
    sample_query_log(project=project, path=folder / "log.csv")
    keep_query_set(project=project, name=FROZEN)
    save_engine(project=project, name="shop", preset="opensearch", url="http://engine.invalid/products")
    pause_schedule(schedule=save_schedule(project=project, name=FROZEN, engine="shop"))
    job = start_demo()
    job.scope, job.state = project.slug, "paused"
    job.save()
    return project
