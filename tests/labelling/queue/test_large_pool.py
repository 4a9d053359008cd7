"""A large pool is queued and recounted by a job, in batches. Low limits make a small pool large."""

from dataclasses import replace

import pytest

from labelling.queue.selectors import queue_progress
from labelling.rubrics.actions import save_rubric
from labelling.rubrics.selectors import text_of
from tests.support.annotating import work
from tests.support.builders import api_client, make_pool
from tests.support.waiting_jobs import run_waiting_jobs


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr("labelling.queue.pacing.BATCH_ROWS", 3)
    monkeypatch.setattr("labelling.queue.actions.AT_ONCE_PAIRS", 5)
    monkeypatch.setattr("labelling.queue.actions.AT_ONCE_PAIRS", 5)


def test_jobs_queue_it_and_bring_it_back_under_a_new_rubric_in_order_of_rank(project, lead, annotator):
    make_pool(project, queries=2, depth=10)
    reply = api_client(lead).post("/api/projects/shop/queue/", {"overlap": 1}, format="json")
    assert reply.status_code == 202 and not queue_progress(project)
    run_waiting_jobs()
    first = work(annotator)
    assert [pair.rank <= 5 for pair in first] == [True] * 10 + [False] * 10

    saved = save_rubric(
        project=project, text=replace(text_of(project.rubric), instructions="Be strict."), relabel=True
    )
    assert "brings the queue up to date" in saved.summary
    run_waiting_jobs()
    assert work(annotator) == first
