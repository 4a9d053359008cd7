"""Takes a project through its states. At each, every page, report, route and command must say the same."""

import html
import json
import re

import pytest

from calibration.gate.freezes import suspend_freeze
from evaluation.comparisons.actions import evaluate_project
from evaluation.reports.documents import escape
from evaluation.spot_checks.actions import start_spot_check
from tests.support.annotating import work
from tests.support.builders import api_client
from tests.support.scored_project import add_run, frozen_judge, place, truth, two_systems

PAGES, API = "/projects/shop/", "/api/projects/shop/"


@pytest.fixture
def verdict_on(lead, lead_client, qrelgate):
    """Returns the sentence and tone of the newest evaluation, having checked that they agree everywhere."""
    api = api_client(lead)

    def read(number):
        one = f"evaluations/{number}/"
        said = api.get(API + one).json()
        sentence, tone = said["verdict"], said["tone"]
        listed = [
            api.get(f"{API}evaluations/").json()["results"],
            json.loads(qrelgate("evaluations", "shop", "--json").stdout)["evaluations"],
        ]
        for newest, *_ in listed:
            assert (newest["id"], newest["verdict"], newest["tone"]) == (number, sentence, tone)
        reports = [
            said["summary"],
            api.get(f"{API}{one}report.json").json(),
            json.loads(qrelgate("evaluation", "shop", number, "--json").stdout),
        ]
        for report in reports:
            assert (report["verdict"]["sentence"], report["verdict"]["tone"]) == (sentence, tone)
        for page in ("", one, f"{one}report.html"):
            text = html.unescape(lead_client.get(PAGES + page).text)
            assert re.search(f'class="notice (lede )?{tone}">{re.escape(sentence)}<', text), page
        assert sentence in html.unescape(lead_client.get(f"{PAGES}evaluations/").text)
        assert escape(sentence) in lead_client.get(f"{PAGES}{one}report.md").text
        assert qrelgate("evaluation", "shop", number).stdout.startswith(sentence)
        assert said["out_of_date"] == ("Out of date" in sentence)
        return sentence, tone

    return read


@pytest.mark.parametrize("most_summed", [0, 1000], ids=["many labels", "few labels"])
def test_a_comparison(project, lead, annotator, lead_client, verdict_on, monkeypatch, most_summed):
    monkeypatch.setattr("evaluation.comparisons.inputs.MOST_SUMMED", most_summed)
    pairs = two_systems(project)

    def evaluate():
        return verdict_on(evaluate_project(project=project, systems=["new", "old"]).number)

    # The judge has it the wrong way round.
    freeze = frozen_judge(project, {pair: 3 - truth(pair) for pair in pairs})
    first = evaluate()
    assert first[0].startswith("old is better than new.") and first[1] == "good"

    ruling = pairs[0].rulings.create(member=lead, rubric=project.rubric, grade=3)
    assert verdict_on(1) == (
        f"Out of date: the labels have changed. Evaluate again. The evaluation said: {first[0]}",
        "warn",
    )
    ruling.delete()
    assert verdict_on(1) == first

    start_spot_check(project=project, a="old", b="new", labels=40)
    assert "Spot check 1: The queue is waiting for 40 more labels" in verdict_on(1)[0]
    work(annotator, truth)
    sentence, tone = verdict_on(1)
    assert sentence.startswith("Spot check 1 contradicts this evaluation. By people's labels, new is better")
    assert tone == "bad"
    sentence, tone = evaluate()
    assert "By people's labels, new is better" in sentence and tone != "good"

    suspend_freeze(freeze=freeze, reason="Its people were careless.", discredited=True)
    assert "have been withdrawn. Its people were careless." in verdict_on(2)[0]

    assert "Out of date" not in evaluate()[0]
    project.rubrics.update(relevant_from=3)
    assert "Out of date: the rubric's threshold" in verdict_on(3)[0]
    page = lead_client.post(f"{PAGES}evaluations/3/again/", follow=True).text
    assert "relevant from grade 3" in page and "Out of date" not in verdict_on(4)[0]

    add_run(project, "old", [5, 4])
    sentence, _ = verdict_on(4)
    assert sentence.startswith("Out of date: old has been loaded again.") and "Spot check" not in sentence


def test_a_new_winner_whose_holes_people_filled(project, annotator, lead_client, qrelgate, verdict_on):
    pairs = two_systems(project)
    frozen_judge(project, {pair: truth(pair) for pair in pairs if place(pair) > 1})
    add_run(project, "second", [2, 3, 4, 5])
    page = lead_client.get(evaluate_project(project=project).get_absolute_url()).text
    assert re.search("strong (can )?label", page).start() < page.index("Have people label")
    assert "First pool the runs" in qrelgate("spot-check", "shop", "old", "new", status=1).stderr

    assert "Queued 24 holes" in qrelgate("label-holes", "shop", 1).stdout
    assert qrelgate("label-holes", "shop", 1).stdout == "The queue already has 24 holes.\n"
    work(annotator, truth)
    assert "Queued" not in qrelgate("label-holes", "shop", 1).stdout

    sentence, tone = verdict_on(evaluate_project(project=project).number)
    assert sentence.startswith("Against old, new looks better, not yet confirmed.") and tone == "warn"
    report = lead_client.get(f"{PAGES}evaluations/2/report.html").text
    assert re.search(r"<h2>(\w+), query by query", report)[1] == "new"
    assert "The judge is strong" in report and "/calibrations/certificates/" in report
