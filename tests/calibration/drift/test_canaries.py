import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from calibration.drift.canaries import measure_canaries
from calibration.gate.models import Freeze
from calibration.judges.actions import create_judge
from calibration.judges.asking import ask_judge
from calibration.judges.fingerprints import settle_fingerprint
from calibration.pool_labelling.actions import start_labelling
from calibration.pool_labelling.models import JudgeLabel
from core.errors import Refused
from jobs.runner import run_job
from tests.support.builders import make_pool
from tests.support.judging import counting_grades, frozen_judge, graded, pool_generated
from tests.support.stand_in import completion, error

CANARIES = 30
TRUE, SWAPPED, BROKE = graded(2), graded(0), error(429, code="insufficient_quota")


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("snapshot", "2025-06-01", "good-2025-06-01"),
        ("swap", {"good": "poor"}, "canary answers differed"),
        ("swap", {"good": "fair"}, "canary answers differed"),
    ],
)
def test_a_changed_model_suspends_the_freeze(project, stand_in, qrelgate, setting, value, cause):
    pool_generated(project, 120)
    frozen_judge(project, stand_in.spec())
    before = getattr(stand_in, setting)
    setattr(stand_in, setting, value)
    assert cause in qrelgate("label", "shop", "strong", status=1).stderr
    freeze = Freeze.objects.get()
    assert (cause in freeze.suspension, freeze.checks.last().passed, counting_grades()) == (True, False, {})
    setattr(stand_in, setting, before)
    stand_in.calls.clear()
    assert "suspended" in qrelgate("label", "shop", "strong", status=1).stderr
    assert stand_in.calls["requests"] == 0


@pytest.fixture
def judge(project, endpoint):
    make_pool(project, 20, 10)
    return frozen_judge(project, f"openai=m,base_url={endpoint.url}", canaries=CANARIES)


def script(endpoint, *stretches):
    """Each stretch is a number of replies and the reply. The true model answers after them."""
    replies = iter([reply for count, reply in stretches for _ in range(count)])
    endpoint.requests.clear()
    endpoint.reply = lambda request: next(replies, TRUE)


def label(qrelgate, status, *options):
    return qrelgate("label", "shop", "strong", "--concurrency", 1, *options, status=status)


@pytest.mark.parametrize("swapped", [SWAPPED, completion(model="m-2")])
def test_a_swap_during_a_job_keeps_its_labels_out_and_spares_those_checked(
    judge, endpoint, qrelgate, swapped
):
    label(qrelgate, 3, "--max-judgments", 100)
    checked = counting_grades()
    script(endpoint, (CANARIES + 51, TRUE), (1000, swapped))
    label(qrelgate, 1)
    exported = [line.split() for line in qrelgate("export", "shop").stdout.splitlines()]
    assert {(query, document): int(grade) for query, _, document, grade in exported} == checked != {}
    assert JudgeLabel.objects.count() >= len(checked) + 50


def test_a_long_job_releases_labels_as_it_goes(project, endpoint, qrelgate, monkeypatch):
    monkeypatch.setattr("calibration.drift.monitor.SPACING", 4)
    make_pool(project, 30, 10)
    frozen_judge(project, f"openai=m,base_url={endpoint.url}", canaries=10)
    endpoint.requests.clear()
    endpoint.reply = lambda request: time.sleep(0.003) or (TRUE if len(endpoint.requests) < 300 else BROKE)
    label(qrelgate, 3)
    assert 0 < len(counting_grades()) <= JudgeLabel.objects.count() - 40


@pytest.mark.django_db(transaction=True)
def test_a_swap_between_two_workers_checks_releases_nothing(project, endpoint):
    make_pool(project, 90, 10)
    judge = frozen_judge(project, f"openai=m,base_url={endpoint.url}", canaries=CANARIES)
    script(endpoint, (300, TRUE), (250, SWAPPED))
    job = start_labelling(judge=judge, concurrency=4)

    def work(_):
        run_job(job)
        connection.close()

    with ThreadPoolExecutor(2) as workers:
        list(workers.map(work, range(2)))
    assert "model behind the name has changed" in Freeze.objects.get().suspension
    assert JudgeLabel.objects.filter(grade=0).exists() and 0 not in counting_grades().values()


def test_a_freeze_from_before_replies_got_more_room_is_sent_what_it_was(judge, endpoint, qrelgate):
    judge.fingerprints.update(fixed_reply_limit=True)
    script(endpoint, (CANARIES, TRUE), (2, completion("<think>", finish="length")))
    label(qrelgate, 0)
    assert {request["max_tokens"] for request in endpoint.requests} == {400}


@pytest.mark.parametrize(("true", "swapped", "status"), [(20, 60, 1), (80, 15, 1), (80, 2, 0), (5, 10, 0)])
def test_a_swap_then_a_crash_then_a_swap_back_leaks_nothing(
    judge, project, endpoint, qrelgate, monkeypatch, true, swapped, status
):
    # No canary falls in the swap, so only the next job's checks can find it.
    monkeypatch.setattr("calibration.drift.monitor.SPACING", 1000)
    script(endpoint, (CANARIES + true, TRUE), (swapped, SWAPPED), (1, BROKE))
    label(qrelgate, 3)
    assert JudgeLabel.objects.filter(grade=0).count() == swapped
    asked = ask_judge(
        fingerprint=settle_fingerprint(judge=judge), pairs=project.pairs.filter(judge_labels__grade=0)
    )
    assert {reply.grade for reply in asked.values()} == {2}

    label(qrelgate, status)
    if status:
        assert counting_grades() == {}
        frozen_judge(project, judge.spec, canaries=CANARIES)
        label(qrelgate, 0)
    assert list(counting_grades().values()) == [2] * 200


@pytest.mark.parametrize(("reply", "status", "labels", "calls"), [(TRUE, 0, 200, 192), (SWAPPED, 1, 0, 30)])
def test_replies_from_outside_a_job_are_used_only_if_they_hold(
    judge, project, endpoint, qrelgate, reply, status, labels, calls
):
    script(endpoint, (100, reply))
    ask_judge(fingerprint=settle_fingerprint(judge=judge), pairs=project.pairs.all()[:100])
    script(endpoint)
    label(qrelgate, status)
    assert (list(counting_grades().values()), len(endpoint.requests)) == ([2] * labels, calls)


def test_a_model_swapped_after_it_passed_is_not_frozen(project, endpoint):
    pairs = make_pool(project, 3, 10)
    judge = create_judge(project=project, name="j", spec=f"openai=m,base_url={endpoint.url}", operator=True)
    fingerprint = settle_fingerprint(judge=judge)
    ask_judge(fingerprint=fingerprint, pairs=pairs)
    endpoint.reply = lambda request: SWAPPED
    with pytest.raises(Refused, match="changed 30 of the 30"):
        measure_canaries(fingerprint=fingerprint, pairs=pairs)
    assert settle_fingerprint(judge=judge) != fingerprint


class Wavering:
    """Gives another answer 5% of the time."""

    chance = random.Random()

    async def grade(self, question, rubric):
        return 1 if self.chance.random() < 0.05 else 2


def test_a_judge_that_wavers_as_it_always_did_keeps_its_freeze(project, qrelgate):
    Wavering.chance.seed(1)
    make_pool(project, 10, 10)
    for n in range(15):
        frozen_judge(project, f"{__name__}:Wavering", name=f"j{n}")
        qrelgate("label", "shop", f"j{n}")
    assert JudgeLabel.objects.counting().count() == 1500
    assert all(freeze.canaries["changed"] for freeze in Freeze.objects.all())
