import subprocess
import sys
import threading
from datetime import timedelta

import psycopg
from django.utils import timezone

from jobs.leases import MOST_LOSSES, sweep
from jobs.models import Chunk, Job
from jobs.work import Work
from tests.support import tasks
from tests.support.servers import WITH_TEST_TASKS, wait_for
from tests.support.tasks import lines, start


def begin_work(job):
    work = Work(job, threading.Event())
    return work if work.begin() else None


def sweep_later():
    Chunk.objects.exclude(holder="").update(lease_until=timezone.now() - timedelta(minutes=1))
    sweep()


def test_a_worker_that_was_only_held_up_keeps_its_chunk(db):
    job = start(tasks.count)
    slow = begin_work(job)
    for _ in range(3):
        sweep_later()
        assert begin_work(job) is None
        slow.save()
    assert slow.finish(slow.claim(), 1)


def test_a_lost_chunk_counts_once_and_its_first_holder_stops(db):
    job = start(tasks.count)
    first = begin_work(job)
    chunk = first.claim()
    sweep_later()
    sweep_later()
    second = begin_work(job)
    first.save()
    assert first.should_stop()
    assert not first.finish(chunk, 1)
    assert second.finish(second.claim(), 1)
    assert second.job.done == 1


def test_a_chunk_that_kills_every_worker_stops_the_job(db):
    job = start(tasks.count)
    for _ in range(MOST_LOSSES):
        assert begin_work(job)
        sweep_later()
        sweep_later()
    job.refresh_from_db()
    assert job.state == "stopped" and "died" in job.message


def test_a_job_abandoned_by_its_command_gives_way(db):
    old = start(tasks.count, key="stock", background=False)
    Job.objects.update(created=timezone.now() - timedelta(minutes=1))
    assert start(tasks.count, key="stock").pk != old.pk


def test_a_worker_killed_in_a_chunk_and_in_the_closing_step(twin, spawn, tmp_path):
    holds = [tmp_path / "hold-1", tmp_path / "hold-closing"]
    for hold in holds:
        hold.touch()
    job = start(tasks.count, tmp_path, 3)
    moments = [lambda: "1" in lines(tmp_path, "begun"), lambda: lines(tmp_path, "closed")]
    for hold, moment in zip(holds, moments, strict=True):
        worker = spawn(twin, "worker")
        wait_for(moment)
        worker.kill()
        worker.wait()
        hold.unlink()
    spawn(twin, "worker")
    wait_for(Job.objects.filter(state="done").exists)
    job.refresh_from_db()
    assert (job.done, job.sums["spend"], job.result["summary"]) == (3, 0.75, "Counted.")
    assert sorted(lines(tmp_path, "begun")) == ["0", "1", "1", "2"]
    assert lines(tmp_path, "closed") == ["3", "3"]


def test_a_worker_goes_on_after_losing_its_database_connections(installation, postgres_url, spawn, tmp_path):
    installation.env |= {"DATABASE_URL": postgres_url, "PYTHONPATH": WITH_TEST_TASKS}
    (tmp_path / "hold-1").touch()
    program = "from core.cli.database import open_database; open_database()\n"
    program += f"from tests.support import tasks; tasks.start(tasks.count, {str(tmp_path)!r}, 3)"
    subprocess.run([sys.executable, "-c", program], env=installation.env, check=True)
    spawn(installation, "worker")
    wait_for(lambda: "1" in lines(tmp_path, "begun"))
    with psycopg.connect(postgres_url, autocommit=True) as database:
        database.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        (tmp_path / "hold-1").unlink()
        ended = "SELECT state, done FROM jobs_job WHERE ended IS NOT NULL"
        assert wait_for(lambda: database.execute(ended).fetchone()) == ("done", 3)
