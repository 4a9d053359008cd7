import json

import pytest

from core.errors import Refused
from labelling.annotating.actions import submit_label, undo_label
from labelling.annotating.grades import people_grades
from labelling.gold.actions import make_gold, remove_gold, request_practice_labels, set_gold, vouch_for
from labelling.gold.selectors import failing_member_ids, gold_scores, untested_members
from labelling.pool.models import Pair, Part
from labelling.queue.actions import queue_pool
from labelling.queue.selectors import queue_progress
from labelling.rulings.actions import rule
from tests.support.annotating import work
from tests.support.builders import api_client, make_labels, make_member, make_pool


@pytest.fixture
def practice(project):
    pairs = make_pool(project, queries=6, depth=5)[::3]
    Pair.objects.filter(pk__in=[pair.pk for pair in pairs]).update(part=Part.PRACTICE)
    return pairs


@pytest.fixture
def careless(project, practice, annotator):
    """Labels a pool of 30 pairs, and gets all five checks wrong."""
    for pair in practice[:5]:
        set_gold(project=project, pair_id=pair.pk, grade=3)
    queue_pool(project=project, overlap=1)
    work(annotator, grade=0)
    annotator.refresh_from_db()
    return annotator


def grades(project):
    return dict(people_grades(project).select("pair", "grade").iter_rows())


def test_every_answer_to_a_gold_pair_is_a_check(project, practice, careless):
    score = gold_scores(project)[careless.pk]
    assert (score.right, score.checks, careless.failing) == (0, 5, True)
    submit_label(member=careless, pair=practice[0], grade=3)
    undo_label(member=careless, pair=practice[1])
    assert failing_member_ids(project) == set()


def test_answers_given_before_the_pair_was_gold_are_checks(project, practice, lead, annotator):
    make_labels(annotator, dict.fromkeys(practice, 0))
    for pair in practice[:4]:
        rule(member=lead, pair=pair, grade=3)
    make_gold(project=project)
    assert failing_member_ids(project) == {annotator.pk}


def test_a_failing_annotators_labels_count_only_when_vouched_for(project, practice, careless, lead_client):
    assert grades(project) == {pair.pk: 3 for pair in practice[:5]}
    for page in ("", "gold/", "team/", "queue/", "export/"):
        assert "their labels don't count" in lead_client.get(f"/projects/shop/{page}").text
    assert (
        "are vouched for"
        in lead_client.post("/projects/shop/gold/", {"vouch": careless.pk}, follow=True).text
    )
    assert len(grades(project)) == 30
    assert queue_progress(project)[0].waiting == 0
    lead_client.post("/projects/shop/gold/", {"unvouch": careless.pk})
    assert (len(grades(project)), queue_progress(project)[0].waiting) == (5, 30)


def test_vouching_from_the_api_and_the_command_line(project, careless, lead, qrelgate):
    api, address = api_client(lead), f"/api/projects/shop/members/{careless.pk}/vouch/"
    assert api.post(address).status_code == 204
    assert api.get("/api/projects/shop/gold/scores/").json()["scores"][0]["vouched_for"]
    assert api.delete(address).status_code == 204
    assert len(grades(project)) == 5
    assert json.loads(qrelgate("gold", "shop", "--vouch", "ana", "--json").stdout)["scores"]["ana"][
        "vouched_for"
    ]
    assert "labels don't count" in qrelgate("gold", "shop", "--unvouch", "ana").stdout
    with pytest.raises(Refused, match="isn't failing"):
        vouch_for(member=lead)


def test_those_who_made_the_gold_are_named_and_can_be_tested(project, practice, annotator, lead_client):
    people = [annotator, make_member(project, "bo")]
    request_practice_labels(project=project)
    for member in people:
        work(member, grade=0)
    page = lead_client.post("/projects/shop/gold/", {"make": ""}, follow=True).text
    assert (gold_scores(project), untested_members(project)) == ({}, people)
    assert "test ana and bo, because" in page and "Grade gold pairs yourself" in page
    address = lead_client.get("/projects/shop/gold/").context["to_grade"]
    for _ in range(4):
        address = lead_client.post(address, {"grade": 3}).url
    assert untested_members(project) == []
    assert failing_member_ids(project) == {member.pk for member in people}


def test_a_training_pair_is_settled_by_its_gold_grade(project, practice, lead, annotator):
    queue_pool(project=project, overlap=1)
    pair = practice[0]
    set_gold(project=project, pair_id=pair.pk, grade=2, training=True)
    work(annotator)
    assert (queue_progress(project)[0].done, len(grades(project)), grades(project)[pair.pk]) == (30, 30, 2)
    rule(member=lead, pair=pair, grade=0)
    assert grades(project)[pair.pk] == 0
    remove_gold(project=project, pair_id=pair.pk)
    assert queue_progress(project)[0].done == 29
