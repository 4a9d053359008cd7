import json
from threading import Event

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from calibration.judges.actions import create_judge
from calibration.lab.actions import choose_examples, start_tryout, try_judge
from calibration.lab.tryouts import load_lab
from calibration.lab.versions import compare_versions
from jobs.actions import resume_job
from jobs.runner import run_job
from labelling.annotating.models import Label
from labelling.rulings.actions import rule
from tests.support.annotating import work
from tests.support.builders import api_client, make_member
from tests.support.calibrating import TEAM, recorded_judge, simulated
from tests.support.stand_in import completion
from tests.support.waiting_jobs import run_waiting_jobs

TABS = ["lab", "lab-disagreements", "lab-changes", "lab-leanings", "lab-probes", "lab-unseal"]
API = "/api/projects/shop/judges/j/lab"


def test_one_button_puts_the_practice_set_before_two_people(
    project, practice, judge_with, lead_client, qrelgate
):
    judge_with("Be fair.")
    page = lead_client.post(reverse("lab-practice", args=["shop", "j"]), follow=True).text
    assert "waiting for 80 more labels" in page
    for name in ("ana", "ben", "cleo"):
        work(make_member(project, name), 1, 100)
    assert sorted(Label.objects.values_list("pair", flat=True)) == sorted(2 * [pair.pk for pair in practice])
    assert "40 of the 40" in qrelgate("lab", "practice", "shop").stdout


def test_versions_are_compared_on_the_same_pairs_less_the_examples(project, labelled, judge_with, qrelgate):
    try_judge(judge=judge_with("Be generous."))
    choose_examples(judge=judge_with("Be fair."), chosen=[{"pair": pair.pk} for pair in labelled[:4]])
    new, untried, old = json.loads(qrelgate("lab", "try", "shop", "j", "--json").stdout)["versions"]

    kept, truth = labelled[4:], simulated("", slips=0)
    people = cohen_kappa_score(
        *([grade(pair) for pair in kept] for grade in TEAM.values()), weights="quadratic"
    )
    assert [row["n"] for row in (new, untried, old)] == [36, 0, 36]
    assert new["kappa_people"]["value"] == old["kappa_people"]["value"] == approx(people)
    assert old["kappa_judge"]["interval"][1] < new["kappa_judge"]["interval"][0] < new["kappa_judge"]["value"]
    assert new["cost_per_1000"] == approx(1000 * (100 * 2 + 10 * 10) / 1e6) and new["seconds_a_pair"] > 0
    changed = {pair.pk for pair in kept if truth(pair) < 3}
    assert (new["changes"]["since"], new["changes"]["changed"]) == (1, len(changed))
    assert new["changes"]["closer"] > new["changes"]["further"]
    listed = json.loads(qrelgate("lab", "changes", "shop", "j", "--json").stdout)["changes"]
    assert {two["later"]["pair"] for two in listed} == changed
    assert "closer" in qrelgate("lab", "versions", "shop", "j").stdout
    assert not project.calibrations.exists() and not project.samples.exists()


def test_disagreements_come_largest_first_with_reasons_and_comments(
    labelled, judge_with, endpoint, lead, lead_client
):
    silent, told = labelled[7], endpoint.reply
    endpoint.reply = lambda r: completion("?") if f"{silent.document.key} " in str(r["messages"]) else told(r)
    Label.objects.update(comment="<i>Wrong size</i>")
    try_judge(judge=judge_with("Be generous."))
    rows = api_client(lead).get(f"{API}/disagreements/").json()["results"]
    gaps = [abs(row["grade"] - row["people_grade"]) for row in rows[1:]]
    assert (rows[0]["pair"], rows[0]["grade"]) == (silent.pk, None)
    assert gaps == sorted(gaps, reverse=True) and gaps[0] > gaps[-1] >= 1
    page = lead_client.get(reverse("lab-disagreements", args=["shop", "j"])).text
    assert f"Verdict on &lt;{rows[1]['document']}&gt;." in page and "&lt;i&gt;Wrong size" in page

    ruled = next(pair for pair in labelled if pair.pk == rows[1]["pair"])
    rule(member=lead, pair=ruled, grade=rows[1]["grade"])
    assert api_client(lead).get(f"{API}/disagreements/").json()["count"] == len(rows) - 1


def test_a_budget_stops_a_try_and_the_next_pays_only_for_the_rest(
    practice, judge_with, endpoint, qrelgate, lead
):
    judge = judge_with("Be fair.")
    assert "budget" in qrelgate("lab", "try", "shop", "j", "--max-judgments", 11, status=3).stderr
    assert (len(endpoint.requests), compare_versions(load_lab(judge))[0].notes) == (11, ["30 not asked"])
    assert api_client(lead).post(f"{API}/try/", {"max_judgments": 30}).status_code == 202
    run_waiting_jobs()
    assert (len(endpoint.requests), compare_versions(load_lab(judge))[0].notes) == (41, [])


def test_a_resumed_job_keeps_to_its_budget(practice, judge_with, endpoint):
    job = run_job(start_tryout(judge=judge_with("Be fair."), max_judgments=11))
    resume_job(job=job, max_judgments=12)
    assert (run_job(job).state, len(endpoint.requests), job.sums["calls"]) == ("stopped", 12, 12)


def test_a_worker_that_shuts_down_leaves_the_job_to_be_finished(practice, judge_with, endpoint):
    halt, told = Event(), endpoint.reply
    endpoint.reply = lambda request: (halt.set(), told(request))[1]
    job = start_tryout(judge=judge_with("Be fair."))
    assert run_job(job, halt).active
    assert (run_job(job).state, len(endpoint.requests), job.sums["calls"]) == ("done", 41, 41)


def test_an_answer_about_text_that_has_changed_is_not_shown(labelled, judge_with):
    try_judge(judge=(judge := judge_with("Be fair.")))
    labelled[0].document.body = '{"text": "Rewritten"}'
    labelled[0].document.save()
    assert labelled[0].pk not in load_lab(judge).tryout().judged


@pytest.mark.parametrize("kind", ["mock", "recorded", "code"])
def test_every_kind_of_judge_has_a_lab(project, labelled, lead_client, kind, tmp_path, monkeypatch):
    (tmp_path / "always_two.py").write_text("class Judge:\n    def grade(self, question, rubric): return 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    if kind == "recorded":
        recorded_judge(project, "j", TEAM["ana"])
    else:
        create_judge(
            project=project, name="j", spec="always_two:Judge" if kind == "code" else kind, operator=True
        )
    urls = [reverse(tab, args=["shop", "j"]) for tab in TABS]
    assert {lead_client.get(url).status_code for url in urls} == {200}
    lead_client.post(urls[0])
    run_waiting_jobs()
    assert {lead_client.get(url).status_code for url in urls} == {200}
    page = lead_client.get(urls[0]).text
    assert "Versions side by side" in page and "Prompt and examples" not in page


def test_a_pages_queries_do_not_grow_with_the_labels(project, labelled, judge_with, lead_client):
    def counts():
        found = []
        for tab in [*TABS, "judge-edit"]:
            with CaptureQueriesContext(connection) as queries:
                lead_client.get(reverse(tab, args=["shop", "j"]))
            found.append(len(queries))
        return found

    try_judge(judge=judge_with("Be generous."))
    many = counts()
    Label.objects.filter(pair__in=labelled[3:]).delete()
    assert counts() == many


@pytest.mark.parametrize("query", ["version=9", "version=x", f"since={10**30}", "version=%00"])
def test_a_version_that_does_not_exist_is_bad_input(practice, judge_with, lead, lead_client, query):
    judge_with("Be fair.")
    assert lead_client.get(f"{reverse('lab-changes', args=['shop', 'j'])}?{query}").status_code == 400
    assert api_client(lead).get(f"{API}/changes/?{query}").status_code == 400


def test_an_empty_project_says_what_to_do(judge_with, lead_client, qrelgate):
    judge_with("Be fair.")
    assert "pool them first" in lead_client.get(reverse("lab", args=["shop", "j"])).text
    assert "no practice pair" in lead_client.get(reverse("judge-edit", args=["shop", "j"])).text
    assert "pool them first" in qrelgate("lab", "try", "shop", "j", status=1).stderr
    assert "hasn't been tried" in qrelgate("lab", "disagreements", "shop", "j", status=1).stderr
