import json

import pytest

from labelling.annotating.models import Label
from labelling.corpus.frames import run_frame
from labelling.queue.actions import queue_pool
from labelling.queue.selectors import queue_progress
from tests.support.builders import make_labels


@pytest.fixture
def load(project, qrelgate, write):
    def loaded(kind, files, *options, status=0):
        paths = [write(name, content) for name, content in files.items()]
        return qrelgate("load", "shop", kind, *paths, *options, status=status).output

    return loaded


def labels():
    rows = Label.objects.standing().order_by("member__name", "pair__document__key")
    return list(rows.values_list("member__name", "pair__query__key", "pair__document__key", "grade"))


def test_ids_are_text_and_the_same_file_twice_changes_nothing(project, load):
    ids = ["00123", "null", "a#b", "https://a.test/p?x=1&y=%s"]
    files = {
        "queries": {"q.csv": 'id,query\n007,"shoes, red"\n'},
        "documents": {"d.tsv": "".join(f"{key}\tText\n" for key in ids)},
        "runs": {"r.run": "".join(f"007 Q0 {key} 1 {-rank} t\n" for rank, key in enumerate(ids))},
        "labels": {"ana.qrels": "".join(f"007 0 {key} 0\n" for key in ids)},
    }
    for kind in files:
        assert " new, 0 changed." in load(kind, files[kind])
        assert "nothing changed" in load(kind, files[kind])
    assert project.queries.get(key="007").text == "shoes, red"
    assert run_frame(project.runs.get())["document"].to_list() == ids
    assert sorted(labels()) == sorted(("ana", "007", key, 0) for key in ids)
    assert (Label.objects.count(), project.documents.count()) == (4, 4)


def test_a_bad_row_at_line_90_000_stores_nothing_of_any_file(project, load):
    rows = "".join(f"q 0 d{number} 1\n" for number in range(89_999))
    output = load("labels", {"good.qrels": "q 0 a 1\n", "bad.qrels": rows + "q 0 x 7\n"}, status=2)
    assert "bad.qrels, line 90000: The grade “7”" in output
    assert not (
        labels() or project.members.exists() or project.queries.exists() or project.documents.exists()
    )


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("queries", "1\ta", "1\tb"),
        ("documents", "1\ta", "1\tb"),
        ("runs", "1\ta", "1\tb"),
        ("labels", "1\ta\t1", "1\ta\t2"),
    ],
)
def test_two_files_at_odds_store_nothing(project, load, kind, first, second):
    assert "x.tsv" in load(kind, {"a/x.tsv": first, "b/x.tsv": second}, status=2)
    assert not (project.queries.exists() or project.documents.exists() or project.runs.exists())


def test_queries_are_matched_by_their_text(load):
    load("queries", {"q.tsv": "q1\tNotebook\n"})
    assert "3 new" in load(
        "labels", {"r.csv": "query,docid,rating\nnotebook,a,1\nnotebook,b,0\nlaptop,a,1\n"}
    )
    assert {query for _, query, _, _ in labels()} == {"q1", "laptop"}


def test_a_query_known_by_its_text_takes_its_id_when_that_comes(project, load):
    load("runs", {"r.csv": "query,sku,title,clicks\nred shoes,a,Red trainers,9\n"})
    load("queries", {"q.tsv": "q1\tred shoes\n"})
    assert list(project.queries.values_list("key", "text")) == [("q1", "red shoes")]
    assert run_frame(project.runs.get()).rows() == [("q1", "a", 1)]
    assert project.documents.get().fields == {"title": "Red trainers"}


def test_an_id_is_never_taken_for_another_query(load):
    load("queries", {"q.tsv": "1\tlamp\n"})
    assert "“rambo” here, and “lamp”" in load("labels", {"a.txt": "3 qid:1 # 7555 rambo\n"}, status=2)
    load("labels", {"a.qrels": "1 0 a 1\n"})
    assert "was labelled as “lamp”" in load("queries", {"q.tsv": "1\tsofa\n"}, status=2)


def test_a_changed_grade_is_kept_in_the_history(load):
    load("labels", {"a.qrels": "q 0 a 1\n"}, "--annotator", "Ana")
    assert "1 changed" in load("labels", {"a.qrels": "q 0 a 2\n"}, "--annotator", "Ana")
    assert list(Label.objects.order_by("pk").values_list("grade", "ending")) == [(1, "changed"), (2, "")]
    assert labels() == [("Ana", "q", "a", 2)]


def test_changed_text_stops_labels_counting_and_queues_the_pair_again(project, load, qrelgate, annotator):
    load("runs", {"r.csv": "query,id,title\nq,a,Lamp\nq,b,Sofa\n"})
    qrelgate("pool", "shop", "--depth", 2)
    queue_pool(project=project, overlap=1)
    load("labels", {"bo.qrels": "q 0 a 1\n"})
    make_labels(annotator, {project.pairs.get(document__key="b"): 2})
    assert "stop counting" in load("documents", {"d.csv": "id,title,price\na,Chair,5\nb,Sofa,6\n"})
    assert "not brought back" in load("labels", {"bo.qrels": "q 0 a 1\n"})
    assert labels() == [("ana", "q", "b", 2)]
    assert queue_progress(project)[0].waiting >= 1


def test_a_format_that_models_write_has_no_default_maker(project, load):
    file = {
        "llm.json": json.dumps(
            {"judgmentRatings": [{"query": "q", "ratings": [{"docId": "a", "rating": "3.000"}]}]}
        )
    }
    assert "--made-by" in load("labels", file, status=2)
    assert "recorded judge" in load("labels", file, "--made-by", "model")
    assert "nothing changed" in load("labels", file, "--made-by", "model")
    assert list(project.judges.get().recorded_grades.values_list("query", "document", "grade")) == [
        ("q", "a", 3)
    ]
    assert labels() == []


def test_a_judges_rows_never_load_as_peoples(project, load):
    file = {
        "export.csv": "query_id,doc_id,grade,source,raters\nq,a,1,people,al\nq,b,2,judge,\nq,c,3,ruling,bo\n"
    }
    assert "a model made 1 of its 3" in load("labels", file, status=2)
    assert "left out because a model made them: 1" in load("labels", file, "--made-by", "people")
    assert [document for _, _, document, _ in labels()] == ["a", "c"]
    load("labels", file, "--made-by", "model")
    assert [grade.document for grade in project.judges.get().recorded_grades.all()] == ["b"]


def test_options_settle_columns_raters_and_grades(load):
    file = {"a.csv": "Anfrage,sku,Ana,Bo\nq,a,E,1\nq,b,,S\n"}
    options = (
        "--column query=Anfrage --rater-column Ana --rater-column Bo --map-grade E=3 --map-grade S=2 --json"
    )
    result = json.loads(load("labels", file, *options.split()))
    assert (result["new"], result["names"]) == (3, ["Ana", "Bo"])
    assert labels() == [("Ana", "q", "a", 3), ("Bo", "q", "a", 1), ("Bo", "q", "b", 2)]


def test_one_person_spelt_two_ways_is_one_rater(load, annotator):
    load(
        "labels", {"a.csv": "query,id,grade,rater\nred lamp,a,1,ANA\nred\u00a0lamp,b,2,Bo\nred lamp,c,3,bo\n"}
    )
    assert sorted(labels()) == [
        ("Bo", "red lamp", "b", 2),
        ("Bo", "red lamp", "c", 3),
        ("ana", "red lamp", "a", 1),
    ]


@pytest.mark.parametrize("name", ["gpt-4o", "Llama3.2", "claude-3-opus"])
def test_a_file_named_for_a_model_has_no_default_maker(load, name):
    file = {f"{name}.qrels": "q 0 a 1\n"}
    assert "sounds like a model. Settle it with --made-by" in load("labels", file, status=2)
    load("labels", file, "--made-by", "people")
    load("labels", {"claude.qrels": "q 0 a 1\n"})
    assert {rater for rater, *_ in labels()} == {name, "claude"}


def test_a_column_named_for_a_model_has_no_default_maker(load):
    assert "--made-by" in load("labels", {"a.csv": "query,id,gpt4_rating\nq,a,1\n"}, status=2)
