import pytest

from labelling.annotating.models import Label
from labelling.annotating.selectors import outbox_owner
from labelling.queue.actions import queue_pool
from tests.support.builders import api_client, edit_documents, make_labels, make_member, make_pool

NEXT, LABELS = "/api/projects/shop/next/", "/api/projects/shop/labels/"


@pytest.fixture
def pairs(project):
    made = make_pool(project, queries=1, depth=2)
    queue_pool(project=project, overlap=2)
    return made


@pytest.fixture
def api(annotator, pairs):
    return api_client(annotator)


def send(api, pair, grade, **more):
    return api.post(LABELS, {"pair": pair, "grade": grade, **more}, format="json")


def test_next_gives_the_same_pair_until_it_is_labelled_and_then_runs_out(api):
    first = api.post(NEXT).json()
    assert api.post(NEXT).json() == first
    assert send(api, first["pair"], 2).status_code == 201
    second = api.post(NEXT).json()
    assert second["pair"] != first["pair"]
    send(api, second["pair"], 2)
    assert api.post(NEXT).status_code == 204


def test_next_tells_only_the_query_and_the_shown_fields(api, project):
    project.shown_fields = [{"name": "title", "kind": "title"}]
    project.save()
    given = api.post(NEXT).json()
    assert set(given) == {"pair", "query", "document", "training"}
    assert given["query"] == {
        "id": "q0",
        "text": "query 0",
        "description": "",
        "narrative": "",
        "context": "",
    }
    assert list(given["document"]["fields"]) == ["title"]


def test_a_request_sent_twice_stores_one_label_and_grade_0_is_a_grade(api):
    pair = api.post(NEXT).json()["pair"]
    assert send(api, pair, 0).json() == send(api, pair, 0).json()
    assert Label.objects.get().grade == 0
    assert [label["grade"] for label in api.get(LABELS).json()["results"]] == [0]


def test_every_change_is_kept_with_who_and_when(api):
    pair = api.post(NEXT).json()["pair"]
    send(api, pair, 1, comment="thin")
    send(api, pair, 3)
    api.post(f"{LABELS}undo/", {"pair": pair})
    history = api.get(LABELS, {"history": True}).json()["results"]
    assert [(row["annotator"], row["grade"], row["comment"], row["ending"]) for row in history] == [
        ("ana", 1, "thin", "changed"),
        ("ana", 3, "thin", "undone"),
    ]
    assert all(row["created_at"] <= row["ended_at"] for row in history)
    assert api.get(LABELS).json()["results"] == []
    assert api.post(NEXT).json()["pair"] == pair


def test_a_late_copy_does_not_overwrite_a_later_change(api):
    pair = api.post(NEXT).json()["pair"]
    for grade, key in [(1, "a"), (2, "b"), (1, "a")]:
        send(api, pair, grade, key=key)
    assert Label.objects.counting().get().grade == 2


@pytest.mark.parametrize("said", [{}, {"rubric_version": 1}])
def test_a_label_stays_under_the_rubric_version_that_was_on_screen(api, project, said):
    pair = api.post(NEXT).json()["pair"]
    project.rubrics.create(version=2, meaning=2, grades=project.rubric.grades[:2], relevant_from=1)
    assert send(api, pair, 3, **said).status_code == 201
    assert Label.objects.get().rubric.version == 1
    assert api.post(NEXT).status_code == 200


def test_only_a_pair_that_was_given_can_be_labelled(api, pairs):
    assert send(api, pairs[0].pk, 1).status_code == 403
    assert not Label.objects.exists()


def test_an_annotator_gets_only_their_own_labels(api, pairs, project, lead):
    make_labels(make_member(project, "bo"), {pairs[0]: 3})
    assert api.get(LABELS, {"pair": pairs[0].pk, "history": True}).json()["results"] == []
    assert api.get(LABELS, {"annotator": "bo"}).status_code == 403
    assert [row["annotator"] for row in api_client(lead).get(LABELS).json()["results"]] == ["bo"]


@pytest.mark.parametrize(
    "bad",
    [
        '"grade": 4',
        '"grade": -1',
        '"grade": 0.9',
        '"grade": true',
        '"grade": 1e30',
        '"comment": ""',
        '"grade": 1, "comment": "a\\u0000"',
        '"grade": 1, "comment": "\\ud800"',
        '"grade": 1, "rubric_version": 7',
        '"grade": 1, "seconds": "nan"',
        '"grade": 1, "pair": 99999999999999999999999',
    ],
)
def test_bad_input_is_refused_and_stores_nothing(api, bad):
    body = f'{{"pair": {api.post(NEXT).json()["pair"]}, {bad}}}'
    assert api.post(LABELS, body, content_type="application/json").status_code == 400
    assert not Label.objects.exists()


def test_a_skipped_pair_comes_again_only_when_asked_for(api):
    skipped = []
    while (reply := api.post(NEXT)).status_code == 200:
        skipped.append(reply.json()["pair"])
        api.post("/api/projects/shop/skips/", {"pair": skipped[-1]})
    assert len(skipped) == 2
    api.delete("/api/projects/shop/skips/")
    assert api.post(NEXT).json()["pair"] in skipped


@pytest.mark.parametrize("said", [{}, {"revision": 0}])
def test_a_label_on_text_that_has_since_changed_is_kept_and_doesnt_count(api, project, said):
    given = api.post(NEXT).json()
    edit_documents(project, project.documents.values_list("key", flat=True), text="Another text.")
    assert send(api, given["pair"], 3, **said).status_code == 201
    assert (Label.objects.count(), Label.objects.counting().count()) == (1, 0)
    again = api.post(NEXT).json()
    assert (again["pair"], again["document"]["fields"]) == (given["pair"], {"text": "Another text."})
    assert (given["document"]["revision"], again["document"]["revision"]) == (0, 1)
    assert send(api, again["pair"], 2).status_code == 201
    assert Label.objects.counting().get().grade == 2


def test_asking_for_a_held_pair_again_shows_and_labels_it_as_it_is_now(api, project):
    api.post(NEXT)
    edit_documents(project, project.documents.values_list("key", flat=True), text="Another text.")
    project.rubrics.create(version=2, grades=project.rubric.grades, relevant_from=1)
    send(api, api.post(NEXT).json()["pair"], 3)
    assert Label.objects.current().get().rubric.version == 2


def test_looking_back_pages_through_own_labels_only(client, project, annotator, lead):
    pairs = make_pool(project, queries=11, depth=5)
    make_labels(annotator, {pair: None if pair == pairs[0] else 0 for pair in pairs[:52]})
    make_labels(lead, {pairs[-1]: 3})
    client.force_login(annotator.user)
    page = "/projects/shop/my-labels/"
    older = client.get(page).context["older"]
    assert [label.pair for label, _ in client.get(page, {"before": older}).context["rows"]] == pairs[1::-1]
    assert [label.pair for label, _ in client.get(page, {"grade": -1}).context["rows"]] == pairs[:1]
    assert client.get(page, {"before": "9" * 30}).status_code == 400
    for foreign in (pairs[-1].pk, 10**30):
        assert client.post(f"{page}{foreign}/", {"grade": 1, "rubric_version": 1}).status_code == 404


def test_one_refused_answer_does_not_hold_up_the_outbox(api, annotator, pairs):
    given = api.post(NEXT).json()["pair"]
    answers = [{"action": "label", "pair": pair, "grade": 1} for pair in (999_999, given)]
    outbox = {"owner": outbox_owner(annotator), "answers": answers, "ahead": 8, "have": []}
    reply = api.post("/api/projects/shop/outbox/", outbox, format="json").json()
    assert reply["refused"] == ["Pair 999999 was not given to you."]
    assert Label.objects.get().pair_id == given
    assert len(reply["order"]) == len(reply["pairs"]) == 1
