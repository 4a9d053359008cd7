"""What a change leaves for the queue, the judge and the queries that were there."""

import pytest

from calibration.judges.actions import create_judge
from calibration.judges.asking import ask_judge
from calibration.judges.fingerprints import settle_fingerprint
from jobs.models import Job
from jobs.runner import run_job
from labelling.changes import recording
from labelling.changes.catching_up import start_catching_up
from labelling.changes.models import ChangeKind
from labelling.queue.actions import queue_pool
from labelling.queue.selectors import queue_progress
from loading.query_sets.actions import stage_drawn
from loading.uploads.actions import load_files
from tests.support.judging import graded, scripted_endpoint


def test_a_worker_brings_the_queue_up_to_date_after_a_kill(shop, monkeypatch):
    def die(**given):
        raise KeyboardInterrupt

    queue_pool(project=shop.project, overlap=1)
    path = shop.write("bo.qrels", "q1 0 d0 1\n")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recording, "AT_ONCE_PAIRS", 0)
        patch.setattr(recording, "refresh_queue", die)
        load_files(project=shop.project, kind="labels", paths=[path])
    assert len(shop.qrels()) == 1 and queue_progress(shop.project)[0].waiting == 6
    start_catching_up()
    run_job(Job.objects.get(task="catch_up"))
    assert queue_progress(shop.project)[0].waiting == 5
    start_catching_up()
    assert Job.objects.filter(task="catch_up").count() == 1


def test_a_judge_is_asked_again_after_new_words_but_not_after_a_new_price(shop):
    with scripted_endpoint() as endpoint:
        endpoint.reply = lambda request: graded(2)
        spec = f"openai=any,base_url={endpoint.url}"
        judge = create_judge(project=shop.project, name="gpt", spec=spec, operator=True)
        fingerprint, pairs = settle_fingerprint(judge=judge), list(shop.project.pairs.pooled())

        def calls():
            endpoint.requests.clear()
            replies = ask_judge(fingerprint=fingerprint, pairs=pairs)
            assert [replies[pair.pk].grade for pair in pairs] == [2] * 6
            return len(endpoint.requests)

        assert calls() == 6
        for price in (11, 12):
            shop.load("documents", f"id,price\nd0,{price}\nd1,{price}\n")
            assert calls() == 0
        shop.load("documents", "id,title\nd0,Sofa\n")
        assert calls() == 2


def test_a_query_set_leaves_the_description_and_labels_of_a_query_that_was_there(shop):
    shop.load("queries", "query_id,query,description\nq1,lamp,For a desk\n")
    shop.load("labels", "query_id,doc_id,grade\nq1,d0,2\n")
    written = [{"text": text, "description": "For a garden", "tag": "synthetic"} for text in ("Lamp", "hose")]
    with recording.record_change(project=shop.project, kind=ChangeKind.QUERY_SET) as draft:
        stage_drawn(draft, written, "synthetic")
        draft.publish("Wrote 2 queries.")
    described = dict(shop.project.queries.values_list("text", "description"))
    assert described == {"lamp": "For a desk", "desk": "", "hose": "For a garden"} and shop.qrels()
