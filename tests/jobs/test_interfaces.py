import json
import signal
import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from jobs.models import Job, State
from jobs.progress import figures
from jobs.runner import run_job
from tests.support import tasks
from tests.support.browser import assert_accessible
from tests.support.builders import api_client
from tests.support.servers import wait_for
from tests.support.tasks import lines, start


def test_figures_give_rate_time_left_and_spend():
    job = Job(state="running", done=1000, total=901_000, rate=125, sums={"spend": 1234.5, "tokens": 12345})
    assert figures(job) == {
        "Done": "1,000 of 901,000",
        "Rate": "125 a second",
        "Time left": "2 h 0 min",
        "Spend": "$1,234.50",
        "Tokens": "12,345",
    }


def test_the_api_lists_and_controls_jobs(lead):
    older, job, api = start(tasks.simple), start(tasks.simple), api_client(lead)
    start(tasks.simple, scope="other")
    assert [row["id"] for row in api.get("/api/projects/shop/jobs/").json()["results"]] == [job.pk, older.pk]
    url = f"/api/projects/shop/jobs/{job.pk}/"
    states = [api.post(f"{url}{verb}/").json()["state"] for verb in ("pause", "pause", "resume", "cancel")]
    assert states == ["paused", "paused", "waiting", "cancelled"]
    assert api.post(f"{url}resume/").status_code == 409
    assert api.get(url).json()["state"] == "cancelled"


@pytest.mark.parametrize("prefix", ["", "/api"])
def test_a_job_is_only_for_its_projects_leads(client, lead, annotator, prefix):
    own, other = start(tasks.simple), start(tasks.simple, scope="other")
    client.force_login(lead.user)
    for pk in (other.pk, 10**30):
        assert client.get(f"{prefix}/projects/shop/jobs/{pk}/").status_code == 404
        assert client.post(f"{prefix}/projects/shop/jobs/{pk}/cancel/").status_code == 404
    client.force_login(annotator.user)
    assert client.post(f"{prefix}/projects/shop/jobs/{own.pk}/cancel/").status_code == 403
    assert set(Job.objects.values_list("state", flat=True)) == {"waiting"}


def test_a_summary_stays_text(lead_client):
    job = run_job(start(tasks.simple))
    for url in ("/projects/shop/jobs/", f"/projects/shop/jobs/{job.pk}/"):
        assert "&lt;b&gt;everything" in lead_client.get(url).text


@pytest.mark.parametrize("state", State.values)
def test_both_pages_show_a_job_in_any_state(lead_client, state):
    job = start(tasks.simple)
    Job.objects.update(state=state, message="Out of stock.", created=timezone.now() - timedelta(hours=1))
    assert "Out of stock." in lead_client.get("/projects/shop/jobs/").text
    page = lead_client.get(f"/projects/shop/jobs/{job.pk}/").text
    assert state.capitalize() in page
    assert ("No worker has reported" in page) == (state in ("waiting", "running"))


def test_commands_list_and_control_jobs(project, qrelgate):
    job = start(tasks.simple)
    qrelgate("jobs", "pause", job.pk)
    assert "paused" in qrelgate("jobs").stdout
    assert qrelgate("jobs", "resume", job.pk).stdout == "Counted <b>everything</b>.\n"
    assert json.loads(qrelgate("jobs", "list", "shop", "--json").stdout)["jobs"][0]["state"] == "done"
    assert "can't be cancelled" in qrelgate("jobs", "cancel", job.pk, status=1).stderr
    assert "no job" in qrelgate("jobs", "pause", 10**30, status=2).stderr
    assert "line 3" in qrelgate("jobs", "resume", start(tasks.bad_input).pk, status=2).stderr


def test_ctrl_c_leaves_a_job_resumable(twin, spawn, qrelgate, tmp_path):
    (tmp_path / "hold-1").touch()
    job = start(tasks.count, tmp_path, 3, background=False)
    command = spawn(twin, "jobs", "resume", job.pk, stderr=subprocess.PIPE)
    wait_for(lambda: "1" in lines(tmp_path, "begun"))
    command.send_signal(signal.SIGINT)
    assert f"qrelgate jobs resume {job.pk}" in command.communicate()[1]
    assert command.returncode == 3
    (tmp_path / "hold-1").unlink()
    assert qrelgate("jobs", "resume", job.pk).stdout == "Counted.\n"


def test_the_page_follows_a_job_to_its_result(open_page, worker, lead, tmp_path):
    (tmp_path / "hold-2").touch()
    job = start(tasks.count, tmp_path, 4, done_url="/projects/shop/jobs/")
    page = open_page(lead.user)
    page.goto(f"/projects/shop/jobs/{job.pk}/")
    expect(page.get_by_text("2 of 4")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("$0.50")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("resuming goes on")).to_be_visible(timeout=30_000)
    assert_accessible(page)
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible(timeout=30_000)
    (tmp_path / "hold-2").unlink()
    page.wait_for_url("**/shop/jobs/")
    expect(page.get_by_role("status")).to_have_text("Counted. It cost $1.00.")
    assert_accessible(page)


def test_work_that_runs_to_its_end_can_be_stopped_only_before_it_begins(lead_client, qrelgate):
    job = start(tasks.simple, runs_to_end=True)
    page = f"/projects/shop/jobs/{job.pk}/"
    assert "Pause" in lead_client.get(page).text
    Job.objects.update(state="running")

    assert not any(word in lead_client.get(page).text for word in ("Pause", "Cancel", "Runs to end"))
    for verb in ("pause", "cancel"):
        assert "runs to its end" in qrelgate("jobs", verb, job.pk, status=1).stderr
    assert Job.objects.get().state == "running"
