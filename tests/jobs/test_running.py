import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Failure
from jobs.actions import cancel_job, pause_job, resume_job
from jobs.models import Job
from jobs.progress import ProgressUpdate
from jobs.runner import run_job
from jobs.thread_worker import THREADS
from tests.support import tasks
from tests.support.servers import wait_for
from tests.support.tasks import lines, start
from tests.support.waiting_jobs import run_waiting_jobs


def state_of(job):
    job.refresh_from_db()
    return job.state


def at_once(count, function):
    barrier = threading.Barrier(count)

    def call(_):
        barrier.wait()
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))


def test_a_simple_task_keeps_its_result_and_progress(db):
    job = run_job(start(tasks.simple))
    assert (job.state, job.exit_status, job.done, job.details["shelf"]) == ("done", 0, 1, "top")
    assert job.result == {"summary": "Counted <b>everything</b>."}
    assert not job.chunks.exists()


def test_a_job_with_no_chunks_is_still_closed(db, tmp_path):
    assert run_job(start(tasks.count, tmp_path, 0)).result == {"summary": "Counted."}


def test_a_failure_ends_the_job_with_its_message_and_status(db):
    job = run_job(start(tasks.bad_input))
    assert (job.state, job.exit_status) == ("failed", 2)
    assert job.message == "runs.txt, line 3: a \\0 in \\ud800"


def test_another_exception_fails_the_job_and_is_logged(db, caplog):
    job = run_job(start(tasks.broken))
    assert (job.state, job.exit_status) == ("failed", 1)
    assert "Traceback" in caplog.text and "Traceback" not in job.message
    with pytest.raises(Failure, match="can't be resumed"):
        resume_job(job=job)


def test_a_stopped_job_goes_on_where_it_left_off(db, tmp_path):
    (tmp_path / "stop-2").touch()
    job = run_job(start(tasks.count, tmp_path, 4))
    assert (job.state, job.exit_status, job.done, job.message) == ("stopped", 3, 2, "The budget is spent.")
    (tmp_path / "stop-2").unlink()
    resume_job(job=job)
    run_waiting_jobs()
    assert (state_of(job), job.done, job.sums, job.message) == ("done", 4, {"spend": 1, "tokens": 40}, "")
    assert lines(tmp_path, "begun") == ["0", "1", "2", "2", "3"]


def test_workers_share_the_chunks_and_one_closes(transactional_db, tmp_path):
    job = start(tasks.count, tmp_path, 60)
    at_once(5, lambda: run_job(Job.objects.get()))
    assert sorted(map(int, lines(tmp_path, "begun"))) == list(range(60))
    assert lines(tmp_path, "closed") == ["60"]
    assert (state_of(job), job.sums["tokens"], job.result) == ("done", 600, {"summary": "Counted."})


def test_pause_resume_and_cancel(worker, tmp_path):
    (tmp_path / "hold-1").touch()
    job = start(tasks.count, tmp_path, 3)
    wait_for(lambda: lines(tmp_path, "begun") == ["0", "1"])
    pause_job(job=job)
    wait_for(lambda: not job.chunks.exclude(holder="").exists())
    assert (state_of(job), job.done) == ("paused", 1)
    resume_job(job=job)
    wait_for(lambda: lines(tmp_path, "begun") == ["0", "1", "1"])
    cancel_job(job=job)
    wait_for(lambda: not job.chunks.exclude(holder="").exists())
    assert (state_of(job), job.done, lines(tmp_path, "closed")) == ("cancelled", 1, [])
    with pytest.raises(Failure, match="can't be paused"):
        pause_job(job=job)


def test_long_jobs_do_not_keep_a_short_one_waiting(worker, tmp_path):
    (tmp_path / "hold-0").touch()
    for _ in range(THREADS + 1):
        start(tasks.count, tmp_path, 2)
    short = start(tasks.simple)
    wait_for(lambda: state_of(short) == "done")
    assert Job.objects.filter(state="done").count() == 1


def test_workers_leave_a_commands_job_alone(db):
    job = start(tasks.simple, background=False)
    run_waiting_jobs()
    assert state_of(job) == "waiting"


def test_the_same_work_started_at_once_is_one_job(transactional_db):
    started = at_once(4, lambda: start(tasks.count, chunks=3, key="stock").pk)
    assert set(started) == {Job.objects.get().pk}
    assert Job.objects.get().chunks.count() == 4
    assert start(tasks.count, key="stock", scope="other").pk not in started


def test_other_settings_are_refused_until_the_job_is_paused(db):
    first = start(tasks.count, key="stock", arguments={"limit": 5})
    with pytest.raises(Failure, match="other settings"):
        start(tasks.count, key="stock", arguments={"limit": 1})
    pause_job(job=first)
    assert start(tasks.count, key="stock", arguments={"limit": 1}).arguments == {"limit": 1}
    assert state_of(first) == "cancelled"


changes = st.builds(
    ProgressUpdate,
    done=st.none() | st.integers(0, 99),
    steps=st.integers(0, 9),
    sums=st.dictionaries(st.sampled_from("ab"), st.integers(0, 9)),
)


@given(st.lists(changes), st.lists(changes))
def test_progress_is_the_same_whenever_it_is_saved(earlier, later):
    one_by_one, first, second = ProgressUpdate(), ProgressUpdate(), ProgressUpdate()
    for batch, part in ((first, earlier), (second, later)):
        for change in part:
            one_by_one.add(change)
            batch.add(change)
    first.add(second)
    assert first == one_by_one
