import json

import pytest
from playwright.sync_api import expect

from core.errors import BadInput, Refused
from labelling.annotating.models import Label
from labelling.gold.actions import make_gold, remove_gold, set_gold
from labelling.gold.models import Gold
from labelling.gold.selectors import failing_member_ids, gold_scores
from labelling.pool.models import Pair, Part
from labelling.queue.actions import queue_pool
from labelling.queue.models import Queue
from tests.support.annotating import on_screen, press, saved, start_labelling, stored, take, work
from tests.support.browser import assert_accessible
from tests.support.builders import api_client, edit_documents, make_labels, make_member, make_pool

API = "/api/projects/shop"


@pytest.fixture
def practice(project):
    pairs = make_pool(project, queries=12, depth=5)[::5]
    Pair.objects.filter(pk__in=[pair.pk for pair in pairs]).update(part=Part.PRACTICE)
    return pairs


@pytest.fixture
def checks(project, practice, lead):
    """Every practice pair is a check of grade 3, which the queue doesn't otherwise want."""
    make_labels(lead, dict.fromkeys(practice, 3))
    for pair in practice:
        set_gold(project=project, pair_id=pair.pk, grade=3)
    api_client(lead).post(f"{API}/queue/", {"overlap": 1, "check_every": 4})
    return practice


def test_gold_is_made_from_rulings_and_agreed_labels(project, practice, lead, annotator):
    with pytest.raises(Refused):
        make_gold(project=project)
    other = project.pairs.filter(part=Part.OPEN).first()
    make_labels(lead, {practice[0]: 0, practice[1]: 1, practice[2]: 2, practice[3]: 3, other: 1})
    make_labels(annotator, {practice[0]: 0, practice[1]: 3, practice[2]: 0, other: 1})
    practice[2].rulings.create(member=lead, rubric=project.rubric, grade=3)
    made = make_gold(project=project)
    assert {gold.pair: gold.grade for gold in made} == {practice[0]: 0, practice[2]: 3}
    assert sorted(gold.training for gold in made) == [False, True]
    with pytest.raises(BadInput, match="not in the practice set"):
        set_gold(project=project, pair_id=other.pk, grade=1)


def test_training_comes_first_with_feedback_and_never_becomes_a_label(project, practice, annotator):
    set_gold(project=project, pair_id=practice[7].pk, grade=2, training=True, explanation="Half of it.")
    queue_pool(project=project, overlap=1)
    api = api_client(annotator)
    given = api.post(f"{API}/next/").json()
    assert (given["pair"], given["training"]) == (practice[7].pk, True)
    for grade in (0, 2):
        reply = api.post(f"{API}/labels/", {"pair": given["pair"], "grade": grade}).json()
        assert reply["feedback"] == {"grade": 2, "explanation": "Half of it."}
    score = gold_scores(project)[annotator.pk]
    assert (score.trained, score.trained_right) == (1, 0)
    remove_gold(project=project, pair_id=given["pair"])
    assert len(work(annotator)) == 59
    assert not Label.objects.filter(pair=given["pair"]).exists()


def test_a_check_looks_like_any_other_pair_and_comes_once(checks, annotator):
    api, shapes, seen = api_client(annotator), set(), []
    while (reply := api.post(f"{API}/next/")).status_code == 200:
        given = reply.json()
        assert api.post(f"{API}/next/").json() == given
        receipt = api.post(f"{API}/labels/", {"pair": given["pair"], "grade": 3}).json()
        shapes.add((*given, given["training"], *receipt, receipt["feedback"]))
        seen.append(given["pair"])
    assert len(shapes) == 1
    assert len(set(seen)) == len(seen) > 52
    assert [label["pair"] for label in api.get(f"{API}/labels/").json()["results"]] == seen


def test_the_pairs_of_someone_who_fails_the_checks_go_to_others(project, checks, annotator):
    done = work(annotator, grade=0)
    assert failing_member_ids(project) == {annotator.pk}
    careful = make_member(project, "bo")
    assert take(careful) in done
    for pair in checks:
        set_gold(project=project, pair_id=pair.pk, grade=1)
    assert failing_member_ids(project) == set()
    assert take(careful) is None


def test_gold_stops_counting_when_its_document_changes(project, checks):
    edit_documents(project, [checks[0].document.key], text="Another text.")
    assert {gold.pair for gold in Gold.objects.counting()} == set(checks[1:])


def test_the_command_line_sets_and_drops_one_gold_pair(project, practice, qrelgate):
    ids = practice[0].query.key, practice[0].document.key
    qrelgate("gold", "shop", "--set", *ids, 9, status=2)
    qrelgate("gold", "shop", "--training", "Of what?", status=2)
    qrelgate("gold", "shop", "--set", *ids, 0, "--training", "Wrong product.", "--check-every", 25)
    stored_gold = Gold.objects.values_list("pair", "grade", "training", "explanation")
    assert list(stored_gold) == [(practice[0].pk, 0, True, "Wrong product.")]
    assert Queue.objects.get().check_every == 25
    qrelgate("gold", "shop", "--remove", *ids)
    assert not Gold.objects.exists()


def test_gold_from_the_command_line_and_the_api(project, practice, lead, annotator, qrelgate):
    qrelgate("gold", "shop", "--make", status=1)
    qrelgate("gold", "shop", "--queue")
    assert set(work(lead)) == set(work(annotator)) == set(practice)
    assert "6 in the training round, 6 as hidden checks" in qrelgate("gold", "shop", "--make").stdout
    work(make_member(project, "bo"))
    assert json.loads(qrelgate("gold", "shop", "--json").stdout)["scores"]["bo"]["trained_right"] == 6
    api = api_client(lead)
    assert api.get(f"{API}/gold/scores/").json()["scores"][0]["trained"] == 6
    assert api.post(f"{API}/gold/", {"pair": practice[0].pk, "grade": 9}).status_code == 400
    for pair in (practice[0].pk, 10**30):
        assert api.delete(f"{API}/gold/{pair}/").status_code == 204
    assert len(api.get(f"{API}/gold/").json()["results"]) == 11


@pytest.mark.django_db(transaction=True)
def test_a_lead_makes_a_training_pair_and_an_annotator_learns_from_it(
    open_page, project, practice, lead, annotator
):
    queue_pool(project=project, overlap=1)
    desk = open_page(lead.user)
    desk.goto("/projects/shop/gold/")
    desk.get_by_role("link", name="Grade practice pairs yourself").click()
    desk.get_by_label("Use it in the training round").check()
    desk.get_by_role("textbox", name="Explanation").fill("It names the very thing.")
    desk.get_by_role("button", name="Perfect").click()
    desk.wait_for_url(f"**/gold/{practice[1].pk}/")
    page = start_labelling(open_page(annotator.user))
    expect(page.get_by_text("Training")).to_be_visible()
    trained_on = press(page, "1")
    expect(page.locator("#feedback")).to_contain_text(
        "This one is 3 Perfect; you said 1 Related. It names the very"
    )
    assert_accessible(page)
    page.keyboard.press("3")
    page.keyboard.press("Enter")
    assert on_screen(page) != trained_on
    saved(page)
    assert stored() == {}
    desk.goto("/projects/shop/gold/")
    expect(desk.get_by_role("row", name="ana")).to_contain_text("0 of 1 right")
    assert_accessible(desk)


def test_every_interface_takes_the_same_explanation(project, practice, lead_client, qrelgate):
    pair, long = practice[0], "It is a case for the phone.\nThe query asks for the phone. " * 100
    qrelgate("gold", "shop", "--set", pair.query.key, pair.document.key, 0, "--training", long + "Command")
    assert Gold.objects.get().explanation == long + "Command"
    given = {"pair": pair.pk, "grade": 0, "training": True, "explanation": long + "API"}
    lead_client.post("/api/projects/shop/gold/", given, content_type="application/json")
    assert Gold.objects.get().explanation == long + "API"
    lead_client.post(f"/projects/shop/gold/{pair.pk}/", {**given, "explanation": long + "Page"})
    assert Gold.objects.get().explanation == long + "Page"
    qrelgate("gold", "shop", "--set", pair.query.key, pair.document.key, 0, "--training", "\udcff", status=2)
