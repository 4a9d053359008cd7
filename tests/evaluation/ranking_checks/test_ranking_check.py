import pytest
from pytest import approx

from evaluation.qrels.selectors import project_qrels
from evaluation.ranking_checks.actions import check_ranking
from evaluation.ranking_checks.statistics import check_order
from jobs.models import Job
from jobs.periodic import call_periodic
from tests.support.annotating import work
from tests.support.builders import api_client, make_labels
from tests.support.scored_project import add_run, frozen_judge, place, truth, two_systems
from tests.support.spot_check_simulation import dl19, false_alarms, generated_collection, metric_named
from tests.support.waiting_jobs import run_waiting_jobs

COMMAND = ("ranking-check", "shop", "strong")
PAGE = "/projects/shop/evaluations/ranking-checks/1/"


@pytest.fixture
def pairs(project):
    pairs = two_systems(project)
    add_run(project, "middle", [3, 2, 1, 4])
    return pairs


def test_a_noisy_judge_that_favours_no_system_is_not_suspended(tmp_path):
    assert false_alarms(generated_collection(tmp_path), repeats=10) == 0


def test_gpt_4o_against_nist_and_chance_alone(data):
    collection = dl19(data)
    found = check_order(collection, metric_named("nDCG@10"), [])
    assert (found["tau"], found["tested"], found["reversals"]) == (approx(0.92, abs=0.01), 666, [])
    assert false_alarms(collection, repeats=10) == 0


def test_people_label_enough_and_the_result_goes_on_the_freeze(
    project, pairs, annotator, qrelgate, lead_client
):
    freeze = frozen_judge(project, {pair: truth(pair) for pair in pairs})
    first = qrelgate(*COMMAND, "--label-queries", "10", status=1)
    assert "isn't finished" in first.stdout and "0 of the 60 queued pairs" in first.stderr
    qrelgate(*COMMAND, "--label-queries", "10", "--better", "new", "old", status=1)
    make_labels(
        annotator, {request.pair: truth(request.pair) for request in project.label_requests.all()[:7]}
    )
    assert "7 of the 60" in qrelgate(*COMMAND, "--label-queries", "10", status=1).stderr
    assert "7 of the 60" in lead_client.get(PAGE).text
    assert list(freeze.checks.values_list("passed", flat=True)) == [None, None]
    work(annotator, truth)
    assert "is 1.00, over 3 systems and 10 queries" in lead_client.get(PAGE).text
    assert list(freeze.checks.values_list("kind", "passed")) == [("ranking", True)] * 2


@pytest.mark.parametrize("large", [False, True])
def test_a_check_that_finishes_by_itself_suspends_a_judge_that_people_reverse(
    project, pairs, annotator, lead_client, large
):
    freeze = frozen_judge(project, {pair: 3 - truth(pair) for pair in pairs})
    check_ranking(project=project, judge="strong", label_queries=12)
    work(annotator, truth)
    if large:
        project.runs.update(result_count=10**6)
    lead_client.get("/projects/shop/")
    run_waiting_jobs()
    freeze.refresh_from_db()
    assert freeze.discredited


def test_empty_lists_are_no_evidence(project, pairs, annotator):
    frozen_judge(project, {pair: truth(pair) for pair in pairs})
    make_labels(annotator, {pair: truth(pair) for pair in pairs})
    for name, places in (("few", [0, 1]), ("fewer", [4, 5])):
        add_run(project, name, places, queries=2)
    record = check_ranking(project=project, judge="strong", systems=["few", "fewer"]).record
    assert record.passed is None and record.summary.startswith("Too few labels")


def test_a_known_order_alone_fails_the_check_but_suspends_nothing(project, pairs, qrelgate):
    freeze = frozen_judge(project, {pair: truth(pair) for pair in pairs})
    assert "agree with the 1 known order" in qrelgate(*COMMAND, "--better", "new", "old").stdout
    assert "don't put old above new" in qrelgate(*COMMAND, "--better", "old", "new", status=1).stdout
    qrelgate(*COMMAND, "--better", "old", "old", status=2)
    freeze.refresh_from_db()
    assert freeze.suspended_at is None


def test_a_significant_reversal_suspends_the_freeze(project, pairs, lead, annotator):
    freeze = frozen_judge(project, {pair: 3 - truth(pair) for pair in pairs})
    make_labels(annotator, {pair: truth(pair) for pair in pairs})
    client, api = api_client(lead), "/api/projects/shop/ranking-checks/"
    made = client.post(api, {"judge": "strong"}, format="json").json()
    assert (made["passed"], made["details"]["tau"]) == (False, -1)
    assert client.get(api).json()["results"] == [made] == [client.get(f"{api}{made['id']}/").json()]
    freeze.refresh_from_db()
    assert "new above old" in freeze.suspension
    assert project_qrels(project, source="judge").is_empty()
    assert client.post(api, {"judge": "strong"}, format="json").status_code == 409


def test_labels_on_one_systems_results_alone_reverse_nothing(project, pairs, annotator, qrelgate):
    frozen_judge(project, {pair: truth(pair) for pair in pairs})
    make_labels(annotator, {pair: truth(pair) for pair in pairs if place(pair) > 2})
    assert "haven't labelled enough" in qrelgate(*COMMAND, "--better", "new", "old").stdout


def test_a_check_finishes_though_nobody_opens_a_page(project, pairs, annotator):
    freeze = frozen_judge(project, {pair: truth(pair) for pair in pairs})
    check_ranking(project=project, judge="strong", label_queries=12)
    call_periodic("ranking_checks")
    assert not Job.objects.exists()
    work(annotator, truth)
    call_periodic("ranking_checks")
    run_waiting_jobs()
    assert freeze.checks.get().passed
