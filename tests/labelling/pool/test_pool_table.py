import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refused
from labelling.annotating.actions import submit_label
from labelling.pool.models import Pair, Part
from labelling.pool.search import Filters, search_pool
from labelling.queue.actions import request_labels
from labelling.queue.models import Reason
from labelling.rulings.actions import rule, withdraw_ruling
from tests.support.builders import api_client, make_labels, make_member, make_pool, make_project


@pytest.fixture
def pairs(project):
    make_pool(make_project("other"))
    return make_pool(project)


def find(project, limit=100, **filters):
    found = search_pool(project, Filters(**filters), limit=limit)
    ids = found.pair_ids
    while found.cursor:
        found = search_pool(project, Filters(**filters), cursor=found.cursor, limit=limit)
        ids += found.pair_ids
    return [Pair.objects.get(pk=pk).document.key for pk in ids]


@given(limit=st.integers(1, 13), pool_size=st.sampled_from([12, 60_000, 10**6]), top=st.integers(1, 4))
def test_following_the_cursor_gives_each_pair_once_however_large_the_pool(
    project, pairs, limit, pool_size, top
):
    project.pool_size = pool_size
    assert find(project, limit, top=top) == [pair.document.key for pair in pairs if pair.rank <= top]


def test_searching_by_query_id_and_words(project, pairs):
    assert find(project, search="QUERY 1") == find(project, search="q1") == ["d1-0", "d1-1", "d1-2", "d1-3"]
    assert find(project, search="d2-1") == ["d2-1"]
    assert find(project, words="about 3", search="q0") == ["d0-3"]
    assert find(project, search="%") == find(project, words="_") == []


def test_filtering_by_labels(project, lead, annotator, pairs):
    make_labels(annotator, {pairs[0]: 0, pairs[1]: 2, pairs[2]: None})
    make_labels(lead, {pairs[1]: 0})
    rule(member=lead, pair=pairs[5], grade=3)
    assert find(project, grade=0) == find(project, labels="labelled") == ["d0-0", "d0-1"]
    assert find(project, grade=0, member=annotator.pk) == ["d0-0"]
    assert find(project, labels="cant-tell") == ["d0-2"]
    assert find(project, labels="ruled") == ["d1-1"]
    assert len(find(project, labels="unlabelled")) == 10


def test_a_pair_shows_every_change_with_who_and_when(lead, lead_client, annotator, pairs):
    submit_label(member=annotator, pair=pairs[0], grade=0)
    submit_label(member=annotator, pair=pairs[0], grade=3, comment="<b>on reflection</b>")
    rule(member=lead, pair=pairs[0], grade=2)
    withdraw_ruling(member=make_member(lead.project, "lars", "lead"), pair=pairs[0])
    history = api_client(lead).get(f"/api/projects/shop/pairs/{pairs[0].pk}/").json()["history"]
    assert [(row["by"], row["grade"]) for row in history] == [
        ("lars", 2),
        ("lena", 2),
        ("ana", 3),
        ("ana", 0),
    ]
    assert "in place of 0 Irrelevant" in history[2]["what"]
    assert "&lt;b&gt;on reflection" in lead_client.get(f"/projects/shop/pool/{pairs[0].pk}/").text


@pytest.mark.parametrize("overlap", [2, 3])
def test_a_sealed_pair_shows_no_grade_until_it_has_all_its_labels(project, lead, lead_client, pairs, overlap):
    sealed, api = pairs[0], api_client(lead)
    Pair.objects.filter(pk=sealed.pk).update(part=Part.SEALED)
    request_labels(project=project, pair_ids=[sealed.pk], overlap=overlap, reason=Reason.SAMPLE)
    for n in range(overlap - 1):
        submit_label(member=make_member(project, f"rater {n}"), pair=sealed, grade=3 - n, comment="telltale")
    case = api.get(f"/api/projects/shop/pairs/{sealed.pk}/").json()
    assert (case["withheld"], case["labels"], case["history"], case["gap"]) == (True, [], [], 0)
    assert "telltale" not in lead_client.get(f"/projects/shop/pool/{sealed.pk}/").text
    assert find(project, grade=3) == find(project, labels="commented") == []
    assert api.get("/api/projects/shop/disagreements/").json()["results"] == []
    assert api.get("/api/projects/shop/team/").json()["annotators"][0]["grades"] == [0, 0, 0, 0]
    with pytest.raises(Refused, match="sealed sample"):
        rule(member=lead, pair=sealed, grade=1)
    submit_label(member=lead, pair=sealed, grade=0)
    assert "telltale" in lead_client.get(f"/projects/shop/pool/{sealed.pk}/").text


def test_another_projects_pair_is_not_found(lead_client, pairs):
    for pk in (Pair.objects.filter(project__slug="other")[0].pk, 10**30):
        assert lead_client.get(f"/projects/shop/pool/{pk}/").status_code == 404


@pytest.mark.parametrize(
    "odd", ["search=%00", "words=%22%5C", f"top={10**30}", "cursor=1.2", f"member={10**30}"]
)
def test_odd_filters_get_an_answer(lead, lead_client, pairs, odd):
    assert lead_client.get(f"/projects/shop/pool/?{odd}").status_code == 200
    assert api_client(lead).get(f"/api/projects/shop/pairs/?{odd}").status_code in (200, 400)


@pytest.mark.parametrize("page", ["pool", "team", "members", "disagreements", "settings", "rubric"])
def test_the_number_of_queries_does_not_grow(project, lead_client, page):
    counts = []
    for people in (2, 6):
        pairs = make_pool(project, queries=people)
        for n in range(people):
            make_labels(make_member(project, f"{people} {n}"), dict.fromkeys(pairs, n % 4))
        with CaptureQueriesContext(connection) as queries:
            assert lead_client.get(f"/projects/shop/{page}/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_search_ignores_case_in_any_alphabet_and_matches_no_field_name(project, pairs):
    project.queries.filter(key="q1").update(text="un café noir")
    project.documents.filter(key="d2-1").update(body='{"title": "Cafe\\u0301", "tags": ["Чай", "5\\" cup"]}')
    assert find(project, search="CAFÉ") == ["d1-0", "d1-1", "d1-2", "d1-3"]
    assert find(project, words="CAFÉ чай") == find(project, words='5"') == ["d2-1"]
    assert find(project, words="title") == find(project, words="tags") == []
    assert find(project, limit=2, words="result 3") == ["d0-3", "d1-3", "d2-3"]


def test_words_are_found_in_every_batch_of_documents(project, pairs, monkeypatch):
    monkeypatch.setattr("labelling.pool.search.DOCUMENTS_READ_FIRST", 1)
    assert find(project, words="result") == [pair.document.key for pair in pairs]
