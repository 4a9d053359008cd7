"""Once people have done their part, a lead is told so, and nothing else happens."""

import pytest

from calibration.gate.actions import run_calibration
from calibration.gate.models import Look
from calibration.gate.status import due_calibrations
from jobs.models import Job
from labelling.queue.actions import refresh_queue
from tests.support.builders import make_labels, make_pool
from tests.support.calibrating import TEAM, calibrate_fully, recorded_judge, simulated
from tests.support.scored_project import add_run

POLL = {"HX-Request": "true"}


def start(project, queries=30):
    make_pool(project, queries=queries, depth=10)
    add_run(project, "old", [0])
    return run_calibration(judge=recorded_judge(project, "good", simulated("good", slips=0)))


def label(project, rows, people=TEAM):
    pairs = project.pairs.filter(pk__in=[row.drawn.pair_id for row in rows]).select_related("document")
    for name, grade in people.items():
        make_labels(project.members.get_or_create(name=name)[0], {pair: grade(pair) for pair in pairs})
    refresh_queue(project=project)


def test_every_page_says_so_with_the_last_label_and_an_open_one_reloads(project, lead_client, annotator):
    status = start(project)
    page, rows = f"/projects/shop/calibrations/{status.calibration.pk}/", status.progress.rows
    pages = ["/", "/projects/shop/", page, "/projects/shop/calibrations/", "/projects/shop/judges/"]

    def told():
        return [" are in" in lead_client.get(address).text for address in pages]

    label(project, rows[1:])
    assert not any(told())
    polled = lead_client.get(page, headers=POLL).text
    assert "98 of 100 labels" in polled and "hx-get" in polled

    label(project, rows[:1])
    assert all(told())
    assert lead_client.get(page, headers=POLL)["HX-Refresh"] == "true"
    assert "hx-get" not in lead_client.get(page).text
    assert not Job.objects.exists() and not Look.objects.exists()
    lead_client.force_login(annotator.user)
    assert " are in" not in lead_client.get("/").text

    assert calibrate_fully(status.calibration.fingerprint.judge, TEAM).verdict == "pass"
    assert due_calibrations([project]) == []


@pytest.mark.parametrize(
    ("queries", "advice", "is_due"),
    [(30, "queue 2 more pairs in place of", True), (4, "a larger pool", False)],
)
def test_a_sample_that_falls_short_says_what_it_lacks(project, lead_client, queries, advice, is_due):
    rows = start(project, queries).progress.rows
    label(project, rows[2:])
    label(project, rows[:2], {"ana": lambda pair: None})

    assert advice in lead_client.get("/projects/shop/judges/good/calibration/", follow=True).text
    assert bool(due_calibrations([project])) == is_due


def test_the_check_on_a_grown_pool_is_told_too(project, lead_client):
    judge = start(project).calibration.fingerprint.judge
    calibrate_fully(judge, TEAM)
    refresh_queue(project=project)
    make_pool(project, queries=20, depth=10)
    status = run_calibration(judge=judge)
    assert due_calibrations([project]) == []

    label(project, status.progress.rows)

    assert due_calibrations([project]) == [status.calibration]
    assert "waiting for are in" in lead_client.get("/projects/shop/").text
