"""Nothing that a judge said of a sealed pair is shown until the lead unseals it."""

import json
import re

import pytest
from django.urls import reverse

from calibration.gate.actions import run_calibration
from calibration.lab.actions import probe_judge, try_judge
from calibration.pool_labelling.actions import start_labelling
from jobs.runner import run_job
from labelling.annotating.models import Label
from labelling.pool.models import Part
from labelling.queue.actions import refresh_queue
from tests.support.builders import api_client, make_labels, make_pool
from tests.support.calibrating import TEAM, calibrate_fully, guessing, recorded_judge, simulated
from tests.support.routes import all_routes

CAREFUL = {name: simulated(name, slips=0.2) for name in TEAM}


@pytest.fixture
def failed(project, labelled, judge_with):
    try_judge(judge=judge_with("Be fair."))
    judge = judge_with("Be generous.")
    try_judge(judge=judge)
    assert calibrate_fully(judge, CAREFUL).verdict == "fail"
    refresh_queue(project=project)
    return judge


def keys(project, part):
    return set(project.pairs.filter(part=part).values_list("document__key", flat=True))


def reasons_on_every_route(project, client):
    """The documents whose reasons any GET shows. Numbers name a sealed pair, calibration or freeze."""
    numbers = {project.pairs.filter(drawn__position=0).get().pk, project.calibrations.last().pk}
    numbers |= set(project.freezes.values_list("number", flat=True))
    paths = {
        re.sub(r"<\w+:\w+>", "j", re.sub(r"<int:\w+>", str(number), route.replace("<slug:project>", "shop")))
        + query
        for _, route, method in all_routes()
        if method == "get" and "<slug:project>" in route
        for number in numbers
        for query in (["", "?sample=on", "?sample=true&version=2&limit=1000"] if "/lab/" in route else [""])
    }
    assert len(paths) > 100
    return {
        key for path in paths for key in re.findall(r"Verdict on \D{1,8}?(d\d+-\d+)", body(client.get(path)))
    }


def body(reply):
    return reply.getvalue().decode(errors="replace")


def test_no_route_shows_a_reason_for_a_sealed_pair_until_it_is_unsealed(project, failed, lead, lead_client):
    probe_judge(judge=failed)
    sealed = keys(project, Part.SEALED)
    shown = reasons_on_every_route(project, lead_client)
    assert len(sealed) == 50 and shown and shown <= keys(project, Part.PRACTICE)

    lead_client.post(reverse("lab-unseal", args=["shop", "j"]), {"confirm": "on"})
    assert len(reasons_on_every_route(project, lead_client) & sealed) > 25


def test_nor_does_any_once_a_frozen_judge_has_labelled_the_pool(project, labelled, judge_with, lead_client):
    judge = judge_with("Be fair.")
    assert calibrate_fully(judge, CAREFUL).verdict == "pass"
    run_job(start_labelling(judge=judge, background=False))
    sealed, shown = keys(project, Part.SEALED), reasons_on_every_route(project, lead_client)
    assert len(sealed) >= 50 and shown.isdisjoint(sealed)
    # The judge passed before the whole pool was drawn, and its reasons for the rest are there to be read.
    assert shown - keys(project, Part.PRACTICE) == keys(project, Part.OPEN) != set()


def test_a_certificate_does_not_name_the_sealed_pairs_of_a_grown_pool(project, practice, qrelgate):
    more = make_pool(project, queries=15, depth=10)
    judge = recorded_judge(project, "j", simulated("", slips=0))
    project.pairs.filter(pooled_in=2).update(pooled_in=None)
    type(project).objects.update(pool_round=1, pool_size=200)
    assert calibrate_fully(judge, CAREFUL).verdict == "pass"
    project.pairs.filter(pk__in=[pair.pk for pair in more]).update(pooled_in=2)
    type(project).objects.update(pool_round=2, pool_size=350)
    calibrate_fully(judge, CAREFUL)
    [check] = json.loads(qrelgate("certificate", "shop", "j").stdout)["checks"]
    assert [row["document"] for row in check["evidence"]] == [None] * 100


def test_unsealing_waits_for_a_confirmation_and_then_costs_the_sample(
    project, failed, lead, lead_client, qrelgate
):
    sealed, api = keys(project, Part.SEALED), api_client(lead)
    assert "needs a new sample" in lead_client.get(reverse("lab-unseal", args=["shop", "j"])).text
    assert lead_client.post(reverse("lab-unseal", args=["shop", "j"])).status_code == 409
    assert api.post("/api/projects/shop/unseal/").status_code == 409
    assert "can't be undone" in qrelgate("lab", "unseal", "shop", status=1).stderr
    for command in ("try", "versions", "disagreements", "changes", "leanings"):
        assert (
            "No sample has been unsealed"
            in qrelgate("lab", command, "shop", "j", "--sample", status=1).stderr
        )
    assert keys(project, Part.SEALED) == sealed

    assert api.post("/api/projects/shop/unseal/", {"confirm": True}).json() == {"pairs": 50}
    assert "no sealed sample" in qrelgate("lab", "unseal", "shop", "--confirm", status=1).stderr
    seen = json.loads(qrelgate("lab", "try", "shop", "j", "--sample", "--version", 1, "--json").stdout)[
        "versions"
    ]
    assert [row["n"] for row in seen] == [50, 50]
    assert seen[0]["kappa_judge"]["value"] == pytest.approx(
        project.calibrations.get().looks.get().decision["kappa_judge"]
    )
    assert run_calibration(judge=failed).verdict == "more_labels"
    listed = json.loads(qrelgate("lab", "disagreements", "shop", "j", "--sample", "--json").stdout)
    assert keys(project, Part.SEALED).isdisjoint(sealed)
    assert {row["document"] for row in listed["disagreements"]} <= sealed


def test_confusions_show_people_alone_and_no_pair_that_waits_for_labels(
    project, practice, judge_with, lead, lead_client, qrelgate
):
    assert "A calibration asks for them" in lead_client.get(reverse("confusions", args=["shop"])).text
    ana = guessing("ana")
    people = {"ana": ana, "ben": lambda pair: {0: 3, 3: 0}.get(ana(pair), ana(pair))}
    assert calibrate_fully(judge_with("Be fair."), people).verdict == "people_disagree"
    refresh_queue(project=project)
    split = [pair for pair in project.pairs.filter(part=Part.SEALED).order_by("pk") if ana(pair) in (0, 3)]
    make_labels(project.members.get(name="ana"), {practice[0]: 1})
    make_labels(project.members.get(name="ben"), {practice[0]: 2})

    found = api_client(lead).get("/api/projects/shop/confusions/").json()
    assert [(two["lower"], two["higher"], two["pairs"]) for two in found["grades"]] == [
        (0, 3, [pair.pk for pair in split]),
        (1, 2, [practice[0].pk]),
    ]
    assert found["grades"][1]["share"] == pytest.approx(1 / (9 * len(split) + 1))
    page = lead_client.get(reverse("confusions", args=["shop"])).text
    assert f"Item {split[0].document.key} " in page and "Verdict on" not in page
    assert reverse("rubric", args=["shop"]) in page and len(keys(project, Part.SEALED)) == 50

    Label.objects.filter(pair=split[0], member__name="ben").delete()
    refresh_queue(project=project)
    assert f"Item {split[0].document.key} " not in lead_client.get(reverse("confusions", args=["shop"])).text
    assert f"of {found['compared'] - 1} pairs" in qrelgate("lab", "confusions", "shop").stdout
