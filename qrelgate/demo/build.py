"""A project that has been through the whole job, with no key and no network."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from django.urls import reverse

from calibration.gate.actions import mark_read, run_calibration
from calibration.gate.status import JudgeStatus
from calibration.judges.actions import create_judge
from calibration.judges.models import Judge
from calibration.lab.actions import probe_judge, queue_practice_set, try_judge
from calibration.pool_labelling.actions import start_labelling
from core.scratch import scratch_folder
from core.wording import free_name
from evaluation.comparisons.actions import evaluate_project
from jobs.actions import start_job
from jobs.models import Job
from jobs.runner import run_job
from jobs.work import Work
from labelling.annotating.actions import reserve_pairs, submit_label
from labelling.pool.actions import build_pool
from labelling.projects.actions import create_project
from labelling.projects.models import Project
from labelling.queue.actions import queue_pool
from labelling.rubrics.text import read_rubric
from loading.uploads.actions import load_files
from qrelgate.demo.history import add_history
from qrelgate.demo.improved_judge import refuse_improve_and_freeze
from qrelgate.demo.shop import RESULTS, SYSTEMS, Shop, search

ANNOTATORS = ("Sim Ada", "Sim Ben", "Sim Cleo")
ANNOTATOR_SLIPS, JUDGE_SLIPS = 0.3, 0.06


def create_demo_project() -> Project:
    slug = free_name("demo", Project.objects.values_list("slug", flat=True))
    rubric = read_rubric(Path(__file__).parent / "rubric.toml")
    return create_project(slug=slug, title=slug.replace("demo", "Demo shop").replace("-", " "), rubric=rubric)


def start_demo() -> Job:
    slug = create_demo_project().slug
    return start_job(
        task=demo,
        scope=slug,
        title="Make the demo",
        arguments={},
        done_url=reverse("project", args=[slug]),
        runs_to_end=True,
    )


def demo(work: Work) -> dict[str, Any]:
    fill_demo(project=Project.objects.get(slug=work.job.scope), on_step=lambda step: work.report(step=step))
    return {"summary": "The demo is ready."}


def fill_demo(*, project: Project, on_step: Callable[[str], object]) -> list[str]:
    """Returns what happened, a sentence or two a step."""
    shop = Shop()
    on_step("Loading the shop")
    with scratch_folder() as folder:
        judges = _load(project, shop, folder)
    lines = [build_pool(project=project, depth=RESULTS).summary]
    for name in ANNOTATORS:
        project.members.get_or_create(name=name, simulated=True)
    on_step("Simulated annotators are labelling the practice set")
    queue_practice_set(project=project)
    _label_queue(project, shop)
    lines += refuse_improve_and_freeze(project, shop, lambda judge: _calibrate(judge, shop), on_step)
    for judge in judges:
        try_judge(judge=judge)
        if not judge.backend.has_recorded_grades:
            probe_judge(judge=judge)
        on_step(f"Simulated annotators are checking {judge.name}")
        status = _calibrate(judge, shop)
        lines.append(f"{judge.name}: {status.verdict}. {status.sentence}")
        if status.freeze:
            on_step(f"{judge.name} is labelling the pool")
            lines.append(run_job(start_labelling(judge=judge, background=False)).result["summary"])
    on_step("Comparing the systems")
    add_history(project, shop)
    evaluate_project(project=project)
    queue_pool(project=project, overlap=1)
    return lines


def _load(project: Project, shop: Shop, folder: Path) -> list[Judge]:
    def table(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return folder / f"{name}.csv"

    queries = [(q.key, q.text, f"A shopper wants this kind of {q.kind}.", q.department) for q in shop.queries]
    products = [(product.key, *product.fields.values()) for product in shop.products]
    files = {
        "queries": [table("queries", ["query_id", "query", "description", "tags"], queries)],
        "documents": [table("products", ["doc_id", *shop.products[0].fields], products)],
        "runs": [
            table(system.__name__, ["query_id", "doc_id", "rank"], search(shop, system)) for system in SYSTEMS
        ],
    }
    for kind, paths in files.items():
        load_files(project=project, kind=kind, paths=paths)
    grades = [
        (query.key, product.key, shop.simulated_grade("judge", query.key, product.key, slips=JUDGE_SLIPS))
        for query in shop.queries
        for product in shop.products
    ]
    specs = {
        "keyword-overlap": "mock",
        "simulated-llm": f"recorded={table('grades', ['query_id', 'doc_id', 'grade'], grades)}",
    }
    return [
        create_judge(project=project, name=name, spec=spec, operator=True) for name, spec in specs.items()
    ]


def _calibrate(judge: Judge, shop: Shop) -> JudgeStatus:
    status = run_calibration(judge=judge)
    while status.progress and status.progress.waiting and _label_queue(judge.project, shop):
        status = run_calibration(judge=judge)
    mark_read(calibration_id=status.calibration.pk)
    return status


def _label_queue(project: Project, shop: Shop) -> int:
    """Returns how many labels the simulated annotators gave."""
    annotators, given = list(project.members.filter(simulated=True)), 0
    pairs = project.pairs.select_related("query", "document").in_bulk()
    while turns := [(member, pk) for member in annotators for pk in reserve_pairs(member=member, count=10)]:
        for member, pk in turns:
            keys = pairs[pk].query.key, pairs[pk].document.key
            grade = shop.simulated_grade(member.name, *keys, slips=ANNOTATOR_SLIPS)
            submit_label(member=member, pair=pairs[pk], grade=grade)
        given += len(turns)
    return given
