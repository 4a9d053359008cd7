import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from calibration.drift.statistics import SPACING
from calibration.gate.freezes import suspend_freeze
from calibration.judges.actions import create_judge
from calibration.pool_labelling.actions import start_labelling
from calibration.pool_labelling.models import JudgeLabel
from jobs.actions import pause_job, resume_job
from jobs.models import Job
from jobs.runner import run_job
from tests.support.builders import edit_documents, make_pool
from tests.support.judging import counting_grades, frozen_judge, pool_generated
from tests.support.stand_in import FAULTS, REASON, completion, error

CANARIES = 10


@pytest.fixture
def frozen(project, endpoint):
    """Freezes a judge on a pool of this size. Each of its replies is 110 tokens."""

    def freeze(queries, depth, options=""):
        make_pool(project, queries, depth)
        judge = frozen_judge(
            project, f"openai=m,base_url={endpoint.url},retries=0,{options}", canaries=CANARIES
        )
        endpoint.requests.clear()
        return judge

    return freeze


def test_every_pair_gets_the_models_grade_through_faults_and_is_paid_for_once(project, stand_in, qrelgate):
    grades = pool_generated(project, 200)
    frozen_judge(project, stand_in.spec("gpt-4o"), canaries=CANARIES)
    stand_in.fault_rate = 0.2
    stand_in.calls.clear()
    estimate = json.loads(qrelgate("estimate", "shop", "strong", "--json").stdout)
    assert "200 of the pool's 200" in qrelgate("label", "shop", "strong").stdout
    assert counting_grades() == grades
    assert stand_in.calls["answered"] == 200 + 200 // SPACING + 2 * CANARIES == estimate["calls"]
    assert all(stand_in.calls[fault] for fault in FAULTS)
    reply = JudgeLabel.objects.first().reply
    assert (reply.reason, json.loads(reply.raw)["grade"]) == (REASON, reply.grade)
    assert reply.cost == pytest.approx((reply.input_tokens * 2.5 + reply.output_tokens * 10) / 1e6)

    stand_in.calls.clear()
    qrelgate("label", "shop", "strong")
    assert stand_in.calls["requests"] == 0


def test_an_endpoint_that_takes_few_calls_at_once_loses_no_pair(project, stand_in, qrelgate):
    grades = pool_generated(project, 60)
    frozen_judge(project, stand_in.spec(), canaries=CANARIES)
    stand_in.latency, stand_in.max_in_flight = 0.03, 4
    qrelgate("label", "shop", "strong", "--concurrency", 16)
    assert stand_in.calls["over_limit"] > 0
    assert counting_grades() == grades


def test_a_judge_that_is_not_frozen_is_refused_with_no_call(project, endpoint, qrelgate):
    make_pool(project)
    create_judge(project=project, name="j", spec=f"openai=gpt-4o,base_url={endpoint.url}", operator=True)
    assert "never been calibrated" in qrelgate("label", "shop", "j", status=1).stderr
    estimate = json.loads(qrelgate("estimate", "shop", "j", "--json").stdout)
    assert (estimate["pairs"], estimate["measured"], estimate["cost"] > 0) == (12, False, True)
    assert endpoint.requests == []


def test_a_judge_edited_after_its_job_was_queued_makes_no_call(frozen, project, endpoint):
    job = start_labelling(judge=frozen(3, 4))
    create_judge(project=project, name="strong", spec=None, prompt="Be kind.", operator=False)
    assert (run_job(job).exit_status, endpoint.requests) == (1, [])


def test_only_new_and_changed_text_is_paid_for(frozen, project, endpoint, qrelgate):
    frozen(10, 4)
    qrelgate("label", "shop", "strong")
    make_pool(project, 1, 4)
    project.documents.filter(key="d10-1").update(body=project.documents.get(key="d10-0").body)
    edit_documents(project, ["d0-0"], text="Rewritten.")
    assert len(counting_grades()) == 39
    endpoint.requests.clear()
    qrelgate("label", "shop", "strong")
    assert (len(counting_grades()), len(endpoint.requests)) == (44, 3 + 1 + 2 * CANARIES)


@pytest.mark.parametrize(("suspended", "paid_again"), [(False, 0), (True, 40)])
def test_undoing_an_edit_pays_again_only_after_a_suspension(
    frozen, project, endpoint, qrelgate, suspended, paid_again
):
    frozen(10, 4)
    qrelgate("label", "shop", "strong")
    if suspended:
        suspend_freeze(freeze=project.freezes.get(), reason="It drifted.")
    create_judge(project=project, name="strong", spec=f"openai=other,base_url={endpoint.url}", operator=True)
    assert frozen_judge(project, f"openai=m,base_url={endpoint.url}", canaries=CANARIES).version == 3
    endpoint.requests.clear()
    assert "40 of the pool's 40" in qrelgate("label", "shop", "strong").stdout
    assert len(endpoint.requests) == paid_again + 2 * CANARIES


@pytest.mark.parametrize(
    ("option", "limit"), [("--max-judgments", 90), ("--max-tokens", 90 * 110), ("--max-cost", 90 * 110 / 1e5)]
)
def test_a_budget_stops_in_order_of_rank_and_the_next_job_goes_on(frozen, endpoint, qrelgate, option, limit):
    frozen(10, 10, "input_price=10,output_price=10")
    stopped = qrelgate("label", "shop", "strong", option, limit, "--concurrency", 4, "--json", status=3)
    assert "budget" in stopped.stderr
    assert "budget" in json.loads(stopped.stdout)["stopped"]
    ranks = sorted(JudgeLabel.objects.counting().values_list("pair__rank", flat=True))
    assert len(endpoint.requests) <= 90
    assert len(ranks) + len(ranks) // SPACING == len(endpoint.requests) - 2 * CANARIES > 10
    assert ranks == [n // 10 + 1 for n in range(len(ranks))]
    qrelgate("label", "shop", "strong")
    assert len(counting_grades()) == 100
    assert (
        len(endpoint.requests) == 100 + 4 * CANARIES + len(ranks) // SPACING + (100 - len(ranks)) // SPACING
    )


def test_a_budget_that_cannot_pay_for_the_checks_or_has_no_price_makes_no_call(frozen, endpoint, qrelgate):
    frozen(3, 4)
    assert "input_price=X" in qrelgate("label", "shop", "strong", "--max-cost", 5, status=1).stderr
    assert "too small" in qrelgate("label", "shop", "strong", "--max-judgments", 15, status=3).stderr
    qrelgate("label", "shop", "strong", "--max-cost", "nan", status=2)
    assert endpoint.requests == []


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("most", [400, None])
def test_workers_share_a_job_and_its_budget(frozen, endpoint, most):
    job = start_labelling(judge=frozen(80, 10), max_judgments=most, concurrency=4)

    def work(_):
        run_job(job)
        connection.close()

    with ThreadPoolExecutor(2) as workers:
        list(workers.map(work, range(2)))
    job.refresh_from_db()
    assert JudgeLabel.objects.count() == len(counting_grades())
    assert job.sums["calls"] == len(endpoint.requests)
    if most:
        assert (job.exit_status, 300 < len(endpoint.requests) <= most) == (3, True)
    else:
        assert (job.state, job.done, len(counting_grades())) == ("done", 800, 800)


@pytest.mark.django_db(transaction=True)
def test_a_paused_job_checks_what_it_has_and_resumes(frozen, endpoint):
    job, halt = start_labelling(judge=frozen(10, 10), concurrency=2), threading.Event()
    endpoint.reply = lambda request: (len(endpoint.requests) == 40 and halt.set()) or completion()
    pause_job(job=run_job(job, halt))
    assert 20 < len(counting_grades()) == JudgeLabel.objects.count() < 100
    assert run_job(resume_job(job=job)).state == "done"
    assert (len(counting_grades()), len(endpoint.requests)) == (100, 100 + 4 * CANARIES + 1)


@pytest.mark.parametrize("again", ["label", "resume"])
def test_failed_pairs_are_listed_and_can_be_tried_again(frozen, project, endpoint, qrelgate, again):
    frozen(10, 4)
    last = project.pairs.order_by("draw").last()
    text = last.document.fields["text"]
    endpoint.reply = lambda request: completion("Maybe 2.") if text in str(request) else completion()
    result = qrelgate("label", "shop", "strong", status=3)
    assert ("1 failed" in result.stderr, last.document.key in result.stdout) == (True, True)
    assert json.loads(qrelgate("failed-pairs", "shop", "strong", "--json").stdout)["failed"] == [
        {"query": last.query.key, "document": last.document.key, "cause": "The reply was not a JSON object."}
    ]
    assert len(counting_grades()) == 39

    endpoint.reply = lambda request: completion()
    qrelgate(
        *{"label": ("label", "shop", "strong"), "resume": ("jobs", "resume", Job.objects.get().pk)}[again]
    )
    assert len(counting_grades()) == 40
    assert "No pair" in qrelgate("failed-pairs", "shop", "strong").stdout


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(error(429, code="insufficient_quota"), "out of quota"), (error(502), "stopped answering")],
)
def test_an_endpoint_that_gives_out_stops_the_job_and_its_labels_wait_for_a_check(
    frozen, endpoint, qrelgate, fault, cause
):
    frozen(20, 10)
    endpoint.reply = lambda request: fault if len(endpoint.requests) > 70 else completion()
    said = qrelgate("label", "shop", "strong", "--concurrency", 1, status=3).stderr
    assert (cause in said, "59 labels are withheld" in said, counting_grades()) == (True, True, {})
    assert len(endpoint.requests) <= 81

    endpoint.requests.clear()
    endpoint.reply = lambda request: completion()
    qrelgate("label", "shop", "strong")
    assert (len(counting_grades()), len(endpoint.requests)) == (200, 141 + 2 + 30 + 2 * CANARIES)


def test_a_row_of_rejected_pairs_does_not_hold_up_the_rest(frozen, project, endpoint, qrelgate):
    frozen(20, 3)
    project.documents.filter(pairs__rank=1).update(body='{"text": "Unwelcome."}')
    endpoint.reply = lambda request: error(400) if "Unwelcome" in str(request) else completion()
    assert "20 failed" in qrelgate("label", "shop", "strong", "--concurrency", 1, status=3).stderr
    assert len(counting_grades()) == 40


def test_a_freeze_that_an_undone_edit_brings_back_has_todays_prices(frozen, project, endpoint, qrelgate):
    frozen(10, 10)
    for spec in ("openai=other", "openai=m,input_price=10,output_price=10"):
        create_judge(project=project, name="strong", spec=f"{spec},base_url={endpoint.url}", operator=True)
    assert "budget" in qrelgate("label", "shop", "strong", "--max-cost", 90 * 110 / 1e5, status=3).stderr
    assert 0 < len(counting_grades()) < 100
