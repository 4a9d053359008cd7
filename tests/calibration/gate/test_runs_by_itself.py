"""A calibration is started once. Workers take its looks, keep its queue full and end it."""

import pytest
from django.db import connection

from calibration.gate.actions import run_calibration, start_calibration
from calibration.gate.background import advance_calibrations
from calibration.gate.models import Calibration, Look
from calibration.gate.status import status_of
from calibration.judges.actions import create_judge
from evaluation.certificates.format import Certificate
from evaluation.certificates.selectors import certificate_of
from evaluation.certificates.verification import verify_certificate
from jobs.models import Job
from labelling.annotating.actions import reserve_pairs, submit_label
from labelling.queue.actions import refresh_queue
from tests.support.builders import make_labels, make_member, make_pool
from tests.support.calibrating import (
    TEAM,
    calibrate_fully,
    load_generated,
    people_of,
    recorded_judge,
    seed_draws,
    simulated,
)
from tests.support.generated import generate
from tests.support.servers import wait_for
from tests.support.waiting_jobs import run_waiting_jobs


@pytest.fixture
def pool(project):
    make_pool(project, queries=40, depth=10)
    seed_draws(project)


def judge_that_slips(project, slips, name="judge"):
    return recorded_judge(project, name, simulated(name, slips=slips))


def start(judge, **limits):
    start_calibration(judge=judge, **limits)
    run_waiting_jobs()
    return Calibration.objects.latest("pk")


def tick():
    advance_calibrations()
    run_waiting_jobs()


def label(project, positions, people=TEAM):
    pairs = project.pairs.filter(drawn__position__in=positions).select_related("query", "document")
    for name, grade in people.items():
        make_labels(project.members.get_or_create(name=name)[0], {pair: grade(pair) for pair in pairs})
    refresh_queue(project=project)


def take_turns(project, names):
    """Each labels ten pairs from the queue. Returns their places in the sample."""
    places = []
    for member in project.members.filter(name__in=names):
        for pair in project.pairs.filter(pk__in=reserve_pairs(member=member, count=10)):
            submit_label(member=member, pair=pair, grade=TEAM[member.name](pair))
            places.append(pair.drawn.position)
    return places


def test_a_status_read_while_the_verdict_is_stored_asks_for_no_further_look(project, pool):
    calibration = calibrate_fully(judge_that_slips(project, 0), TEAM).calibration
    # What a reader has who got the calibration just before the verdict, and its looks just after.
    project.freezes.all().delete()
    project.calibrations.update(verdict="more_labels")

    status = status_of(calibration)
    assert status.is_due and status.progress.size == calibration.looks.last().decision["n"]


def test_one_start_reaches_a_verdict_with_nobody_waiting_and_few_labels_to_spare(project, pool, lead_client):
    for name in TEAM:
        make_member(project, name)
    calibration = start(judge_that_slips(project, 0.25))

    while not project.freezes.exists():
        assert len(take_turns(project, TEAM)) == 20
        tick()

    sizes = [look.decision["n"] for look in calibration.looks.all()]
    assert len(sizes) > 1 and sizes == list(range(50, sizes[-1] + 1, 25))
    assert project.pairs.filter(labels__isnull=False).count() < 2 * sizes[-1] + 20
    assert take_turns(project, TEAM) == [] and Job.objects.get().state == "done"
    certificate = certificate_of(project.freezes.get())
    assert all(claim.holds for claim in verify_certificate(certificate))
    assert sum(len(look.evidence) for look in certificate.looks) == sizes[-1]

    assert "See its verdict" in lead_client.get("/").text
    lead_client.get(f"/projects/shop/calibrations/{calibration.pk}/")
    assert "See its verdict" not in lead_client.get("/").text


def test_one_person_may_run_ahead_in_the_stored_order_but_not_without_end(project, pool):
    make_member(project, "ana")
    start(judge_that_slips(project, 0))

    places = []
    while turn := take_turns(project, ["ana"]):
        places += sorted(turn)
        tick()

    assert [place // 25 for place in places] == [place // 25 for place in range(150)]


def test_later_pairs_do_not_stand_in_for_a_slow_one_and_saving_a_label_starts_nothing(project, pool):
    calibration = start(judge_that_slips(project, 0))
    label(project, range(1, 50))
    tick()
    label(project, range(50, 75))
    tick()
    assert not Look.objects.exists()

    def without_the_gate(execute, sql, *rest):
        assert "calibration_calibration" not in sql and "jobs_job" not in sql
        return execute(sql, *rest)

    for member in project.members.filter(name__in=TEAM):
        pair = project.pairs.get(drawn__position=0)
        with connection.execute_wrapper(without_the_gate):
            submit_label(member=member, pair=pair, grade=TEAM[member.name](pair))
    tick()
    assert calibration.looks.first().decision["n"] == 50


def test_one_budget_covers_every_look_and_the_page_says_when_it_is_spent(
    db, stand_in, tmp_path, admin_client
):
    data = generate(queries=20, depth=10)
    project = load_generated(data, tmp_path)
    judge = create_judge(project=project, name="strong", spec=stand_in.spec("fair"), operator=True)
    calibration = start(judge, max_judgments=60)

    for positions in (range(50), range(50, 75), range(75, 100)):
        label(project, positions, people_of(data))
        tick()

    assert (Job.objects.get().state, calibration.looks.count()) == ("stopped", 1)
    assert stand_in.calls["requests"] <= 60
    page = admin_client.get(f"/projects/shop/calibrations/{calibration.pk}/").text
    assert "no longer going on by itself" in page and 'name="max_judgments"' in page


def test_a_worker_never_starts_a_further_attempt(project, pool):
    calibration = start(judge_that_slips(project, 0.4))
    label(project, range(50))
    tick()
    label(project, range(75), {"cleo": simulated("cleo"), "dan": simulated("dan")})
    project.members.filter(name="ben").update(failing=True)
    tick()

    assert "failing the gold checks" in Job.objects.get().message
    assert (Calibration.objects.get(), Look.objects.count()) == (calibration, 1)


def test_a_pool_that_is_too_small_is_left_alone_until_it_grows(project):
    make_pool(project, queries=4, depth=10)
    calibration = start(judge_that_slips(project, 0))
    label(project, range(40))
    tick()

    advance_calibrations()
    assert Job.objects.get().state == "done"

    make_pool(project, queries=4, depth=10)
    tick()
    assert status_of(calibration).progress.labels_missing == 20


def test_a_verdict_leaves_what_another_judge_waits_for(project, pool):
    start(judge_that_slips(project, 0.4, "so-so"))
    label(project, range(50))
    tick()

    assert run_calibration(judge=recorded_judge(project, "bad", lambda pair: 0)).verdict == "fail"
    queued = project.label_requests.values_list("pair__drawn__position", flat=True)
    assert sorted(queued) == list(range(50, 75))


def test_the_check_on_a_grown_pool_ends_by_itself_too(project, pool):
    make_pool(project, queries=1, depth=1)
    judge = judge_that_slips(project, 0)
    freeze = calibrate_fully(judge, TEAM).freeze
    make_pool(project, queries=30, depth=10)
    start(judge)
    waiting = project.pairs.filter(drawn__sample__after_round__gt=0).select_related("document")
    for name, grade in TEAM.items():
        make_labels(project.members.get(name=name), {pair: grade(pair) for pair in waiting})
    refresh_queue(project=project)
    tick()

    assert freeze.checks.filter(kind="growth").count() == 1
    assert Calibration.objects.get().job is None


def test_a_calibration_from_the_first_release_keeps_its_looks(project, pool):
    judge = judge_that_slips(project, 0.3)
    run_calibration(judge=judge)
    Calibration.objects.update(look_plan="doubling")

    freeze = calibrate_fully(judge, TEAM).freeze

    assert [look.decision["n"] for look in freeze.calibration.looks.all()] in ([100], [100, 200])
    as_it_wrote = certificate_of(freeze).model_dump(exclude={"look_plan"}) | {
        "format": "qrelgate-certificate-1"
    }
    assert all(claim.holds for claim in verify_certificate(Certificate.model_validate(as_it_wrote)))


def test_the_page_says_early_that_improving_a_close_judge_is_cheaper(project, pool, lead_client):
    calibration = start(judge_that_slips(project, 0.55))
    for positions in (range(50), range(50, 75), range(75, 100)):
        label(project, positions)
        tick()

    page = lead_client.get(f"/projects/shop/calibrations/{calibration.pk}/").text
    assert "improving it should take fewer labels" in page and "Improve the judge" in page
    assert status_of(calibration).as_dict()["labels_likely_needed"] > 800


def test_a_real_worker_takes_the_look(worker, project, pool):
    job = start_calibration(judge=judge_that_slips(project, 0))
    wait_for(lambda: Job.objects.get(pk=job.pk).state == "done")
    label(project, range(50))

    wait_for(Look.objects.exists)
