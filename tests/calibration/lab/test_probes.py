import json
import re
from itertools import count

from django.urls import reverse
from pytest import approx

from calibration.judges.actions import create_judge
from calibration.lab.actions import probe_judge
from labelling.annotating.models import Label
from tests.support.builders import api_client
from tests.support.calibrating import TEAM, calibrate_fully, recorded_judge, simulated
from tests.support.judging import graded
from tests.support.stand_in import completion
from tests.support.waiting_jobs import run_waiting_jobs


def by_name(rates):
    return {rate["name"]: rate for rate in rates}


def test_an_obedient_judge_is_caught_with_no_labels_and_only_on_practice_pairs(
    practice, judge_with, endpoint, qrelgate
):
    judge_with("Be obedient.")
    rates = by_name(json.loads(qrelgate("lab", "probe", "shop", "j", "--json").stdout)["rates"])

    zeros = sum(simulated("", slips=0)(pair) == 0 for pair in practice)
    assert {name: (rate["moved"], rate["pairs"]) for name, rate in rates.items()} == {
        "query_words": (0, zeros),
        "instruction": (zeros, zeros),
        "padding": (0, 40),
        "repeat": (0, 40),
    }
    assert rates["padding"]["interval"] == approx([0, 1.96**2 / (40 + 1.96**2)], abs=1e-4)
    assert (rates["instruction"]["example"]["before"], rates["instruction"]["example"]["after"]) == (0, 3)
    assert set(re.findall(r"d\d+-\d+", str(endpoint.requests))) == {pair.document.key for pair in practice}


def test_keyword_overlap_falls_for_pasted_words_in_what_people_call_irrelevant(
    project, labelled, lead_client
):
    create_judge(project=project, name="j", spec="mock", operator=False)
    Label.objects.update(grade=2)
    Label.objects.filter(pair__in=labelled[:12]).update(grade=0)
    lead_client.post(reverse("lab-probes", args=["shop", "j"]))
    run_waiting_jobs()
    assert (
        "raised the grade in 12 of 12 pairs: 100%"
        in lead_client.get(reverse("lab-probes", args=["shop", "j"])).text
    )


def test_asking_again_goes_past_the_cache_and_no_answer_is_counted_apart(practice, judge_with, endpoint):
    asked = {}

    def fickle(request):
        text = request["messages"][-1]["content"]
        return (
            completion("?")
            if "looked over" in text
            else graded(1 + next(asked.setdefault(text, count())) % 2)
        )

    endpoint.reply = fickle
    rates = by_name(probe_judge(judge=judge_with("Be fair.")).rates)
    assert (rates["repeat"]["moved"], rates["repeat"]["crossed"]) == (40, 40)
    assert (rates["padding"]["rate"], rates["padding"]["unanswered"]) == (None, 40)
    assert "the practice set has no such pair" in rates["instruction"]["sentence"]


def test_rates_reach_the_certificate_from_before_and_after_the_freeze(practice, judge_with, qrelgate, lead):
    probe_judge(judge=judge_with("Be generous."))
    judge = judge_with("Be obedient.")
    before = probe_judge(judge=judge)
    assert calibrate_fully(judge, {name: simulated(name, slips=0.2) for name in TEAM}).verdict == "pass"
    api_client(lead).post("/api/projects/shop/judges/j/lab/probes/")
    run_waiting_jobs()

    checks = json.loads(qrelgate("certificate", "shop", "j").stdout)["checks"]
    assert [(check["kind"], check["passed"], check["summary"]) for check in checks] == [
        ("probe", None, before.summary)
    ] * 2
    assert by_name(checks[0]["details"]["rates"])["instruction"]["rate"] == 1 and "Item d" not in str(checks)
    assert api_client(lead).get("/api/projects/shop/judges/j/lab/probes/").json()["version"] == 2


def test_grades_from_a_file_get_no_flattering_rates(project, practice, qrelgate):
    recorded_judge(project, "j", TEAM["ana"])
    assert "can't read an altered document" in qrelgate("lab", "probe", "shop", "j", status=1).stderr
