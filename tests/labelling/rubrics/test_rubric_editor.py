from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.judges.actions import create_judge
from calibration.judges.fingerprints import settle_fingerprint
from labelling.queue.actions import queue_pool
from labelling.queue.selectors import queue_progress
from labelling.rubrics.actions import save_rubric
from labelling.rubrics.selectors import text_of
from labelling.rubrics.text import check_rubric, starter_rubric
from labelling.rulings.actions import rule
from tests.support.builders import api_client, make_labels, make_pool

PAGE = "/projects/shop/rubric/"


def opened_form(client, address=PAGE):
    return values_of(client.get(address))


def values_of(reply):
    return {field.name: "" if field.value() is None else field.value() for field in reply.context["form"]}


def instructions(project):
    return list(project.rubrics.order_by("version").values_list("instructions", flat=True))


@pytest.mark.parametrize("use", ["none", "label", "ruling", "fingerprint"])
def test_a_version_never_changes(project, lead, lead_client, use):
    pair, before = make_pool(project)[0], project.rubric.instructions
    form = opened_form(lead_client)
    if use == "label":
        make_labels(lead, {pair: 0})
    elif use == "ruling":
        rule(member=lead, pair=pair, grade=0)
    elif use == "fingerprint":
        settle_fingerprint(judge=create_judge(project=project, name="words", spec="mock", operator=True))
    lead_client.post(PAGE, form | {"instructions": "Be strict."})
    assert instructions(project) == [before, "Be strict."]


def test_saving_what_a_browser_sends_back_unchanged_makes_no_version(project, lead, lead_client):
    make_labels(lead, {make_pool(project)[0]: 1})
    form = opened_form(lead_client)
    form["instructions"] = form["instructions"].replace("\n", "\r\n")
    assert "Nothing changed" in lead_client.post(PAGE, form, follow=True).text
    assert project.rubric.version == 1


def test_a_new_meaning_queues_labelled_pairs_again(project, lead):
    make_labels(lead, dict.fromkeys(make_pool(project), 1))
    queue_pool(project=project, overlap=1)
    assert queue_progress(project)[0].waiting == 0
    save_rubric(project=project, text=replace(text_of(project.rubric), instructions="New"), relabel=True)
    assert queue_progress(project)[0].waiting == 12


def test_two_leads_editing_at_once_lose_nothing(project, lead_client):
    form = opened_form(lead_client)
    lead_client.post(PAGE, form | {"instructions": "First lead's words"})
    overtaken = lead_client.post(PAGE, form | {"instructions": "Second words"})
    assert "First lead&#x27;s words" in overtaken.text and "Second words" in overtaken.text
    lead_client.post(PAGE, values_of(overtaken))
    assert instructions(project)[1:] == ["First lead's words", "Second words"]


def test_changing_the_scale_says_what_it_does(project, lead_client):
    assert "No earlier grade counts" in lead_client.get(PAGE + "?scale=binary").text
    saved = lead_client.post(PAGE, opened_form(lead_client, PAGE + "?scale=binary"), follow=True)
    assert "No earlier grade counts" in saved.text
    assert (project.rubric.version, len(project.rubric.grades)) == (2, 2)
    assert "Perfect" in lead_client.get(PAGE + "1/").text


def test_a_fault_keeps_what_was_typed(project, lead_client):
    reply = lead_client.post(PAGE, opened_form(lead_client) | {"name_1": "Perfect", "instructions": "Mine"})
    assert "a name of its own" in reply.text and "Mine" in reply.text


def test_the_preview_saves_nothing_and_keeps_text_as_text(project, lead_client):
    form = opened_form(lead_client) | {"instructions": "<script>", "name_0": "", "relevant_from": "x"}
    assert "&lt;script&gt;" in lead_client.post(PAGE, form, headers={"HX-Request": "true"}).text
    assert text_of(project.rubric) == starter_rubric()


def test_the_api_refuses_a_save_from_an_outdated_stamp(project, lead):
    api = api_client(lead)
    read = api.get("/api/projects/shop/rubric/").json()
    edit = read | {"based_on": read["stamp"], "relevant_from": 1}
    assert api.post("/api/projects/shop/rubrics/", edit, format="json").json()["relevant_from"] == 1
    assert (
        api.post("/api/projects/shop/rubrics/", edit | {"relevant_from": 3}, format="json").status_code == 409
    )
    assert [row["relevant_from"] for row in api.get("/api/projects/shop/rubrics/").json()["results"]] == [
        2,
        1,
    ]


@given(words=st.text(st.sampled_from("ab \"'\\\n\t#[=é😀"), max_size=30))
def test_a_printed_rubric_reads_back_the_same(project, qrelgate, tmp_path, words):
    save_rubric(project=project, text=check_rubric(asdict(starter_rubric()) | {"instructions": words}))
    (tmp_path / "rubric.toml").write_text(qrelgate("rubric", "shop").stdout, encoding="utf-8")
    assert "Nothing changed" in qrelgate("rubric", "shop", tmp_path / "rubric.toml").stdout
