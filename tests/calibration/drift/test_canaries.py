import random

import pytest

from calibration.drift.canaries import measure_canaries
from calibration.gate.models import Freeze
from calibration.judges.actions import create_judge
from calibration.judges.asking import ask_judge
from calibration.judges.fingerprints import settle_fingerprint
from calibration.pool_labelling.models import JudgeLabel
from core.errors import Refused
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
    script(endpoint, (CANARIES + 50, TRUE), (1000, swapped))
    label(qrelgate, 1)
    exported = [line.split() for line in qrelgate("export", "shop").stdout.splitlines()]
    assert {(query, document): int(grade) for query, _, document, grade in exported} == checked != {}
    assert JudgeLabel.objects.count() >= len(checked) + 50


def test_a_long_job_is_checked_as_it_goes(project, stand_in, qrelgate, monkeypatch):
    monkeypatch.setattr("calibration.drift.statistics.FIRST_GAP", 50)
    pool_generated(project, 300)
    frozen_judge(project, stand_in.spec(), canaries=CANARIES)
    stand_in.latency = 0.04
    qrelgate("label", "shop", "strong", "--concurrency", 6)
    numbers = [check.details["number"] for check in Freeze.objects.get().checks.all()]
    assert numbers in ([1, 2, 3], [1, 2, 3, 4])


@pytest.mark.parametrize(("true", "swapped", "status"), [(20, 60, 1), (80, 15, 1), (80, 2, 0), (5, 10, 0)])
def test_a_swap_then_a_crash_then_a_swap_back_leaks_nothing(
    judge, project, endpoint, qrelgate, true, swapped, status
):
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


@pytest.mark.parametrize(("reply", "status", "labels", "calls"), [(TRUE, 0, 200, 190), (SWAPPED, 1, 0, 30)])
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
