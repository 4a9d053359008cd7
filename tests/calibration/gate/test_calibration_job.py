"""A calibration of a model, through faults, budgets, a pause and a swapped model."""

import pytest

from calibration.gate.actions import start_calibration
from calibration.judges.actions import create_judge
from calibration.judges.models import Reply
from jobs.actions import pause_job, resume_job
from jobs.models import Job
from labelling.annotating.models import Label
from tests.support.builders import api_client, make_labels, make_member
from tests.support.calibrating import load_generated, people_of
from tests.support.generated import generate
from tests.support.servers import wait_for
from tests.support.waiting_jobs import run_waiting_jobs


@pytest.fixture
def judge(db, stand_in, tmp_path):
    data = generate(queries=20, depth=10)
    project = load_generated(data, tmp_path)
    pairs = project.pairs.select_related("query", "document")
    for name, grade in people_of(data).items():
        make_labels(project.members.create(name=name), {pair: grade(pair) for pair in pairs})
    return create_judge(project=project, name="strong", spec=stand_in.spec("gpt-4o"), operator=True)


def calibrated(judge, **limits):
    job = start_calibration(judge=judge, **limits)
    run_waiting_jobs()
    job.refresh_from_db()
    return job


def test_a_swapped_model_is_tried_anew_on_old_labels_and_faults_change_nothing(judge, stand_in, qrelgate):
    first, labels = calibrated(judge).result, Label.objects.count()
    stand_in.snapshot = "2025-06-01"
    assert "2025-06-01" in qrelgate("label", "shop", "strong", status=1).stderr
    stand_in.fault_rate = 0.2

    again = calibrated(judge).result

    assert (first["verdict"], again["verdict"], again["attempt"]) == ("pass", "pass", 2)
    old, new = judge.project.freezes.order_by("pk")
    assert new.calibration.looks.first().evidence == old.calibration.looks.first().evidence
    assert Label.objects.count() == labels
    assert new.fingerprint.replies.exclude(key="").count() == again["n"]


def test_a_budget_is_not_spent_on_canaries_that_it_could_not_finish(judge, stand_in):
    client = api_client(make_member(judge.project, "lena", "lead"))
    client.post("/api/projects/shop/calibrations/", {"judge": "strong", "max_judgments": 300})
    run_waiting_jobs()

    job, probe_and_looks = Job.objects.get(), 1 + Reply.objects.exclude(key="").count()
    assert (job.state, "about 480 judgments" in job.message) == ("stopped", True)
    assert "about $0." in calibrated(judge, max_cost=0.1).message
    assert stand_in.calls["requests"] == probe_and_looks <= 300
    assert not judge.project.freezes.exists()

    assert calibrated(judge, max_judgments=480).result["verdict"] == "pass"
    assert stand_in.calls["requests"] == probe_and_looks + 400


def test_the_command_joins_a_calibration_that_is_under_way(judge, qrelgate):
    job = start_calibration(judge=judge)

    assert qrelgate("calibrate", "shop", "strong").stdout.startswith("pass: ")
    assert list(Job.objects.values_list("pk", "state")) == [(job.pk, "done")]


def test_the_page_takes_a_budget_and_refuses_a_bad_one(judge, stand_in, admin_client):
    address = "/projects/shop/judges/strong/calibrate/"
    assert admin_client.post(address, {"max_judgments": -1}).status_code == 400
    admin_client.post(address, {"max_judgments": 20, "max_cost": ""})
    run_waiting_jobs()

    job = Job.objects.get()
    assert job.state == "stopped" and 0 < stand_in.calls["requests"] <= 20
    assert "start it again with a new budget" in job.message
    assert 'name="max_judgments"' in admin_client.get(job.done_url, follow=True).text


def test_a_job_that_stopped_before_its_calibration_began_leads_to_the_judge(judge, admin_client):
    job = calibrated(judge, max_judgments=0)

    assert (job.state, admin_client.get(job.done_url).url) == ("stopped", "/projects/shop/judges/strong/")


def test_a_pause_stops_the_asking_and_spends_no_second_attempt(worker, judge, stand_in):
    stand_in.latency = 0.3
    job = start_calibration(judge=judge)
    wait_for(Reply.objects.exists)
    pause_job(job=job)
    wait_for(lambda: not job.chunks.exclude(holder="").exists())
    assert (Job.objects.get().state, judge.project.freezes.count()) == ("paused", 0)

    stand_in.latency = 0
    resume_job(job=job)
    result = wait_for(lambda: Job.objects.get().result)
    assert (result["verdict"], result["attempt"]) == ("pass", 1)
