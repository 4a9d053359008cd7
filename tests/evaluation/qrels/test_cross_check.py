import json

import pytest

from evaluation.qrels.selectors import project_qrels
from loading.query_sets.models import InteractionLabel
from tests.support.builders import api_client, make_labels, make_pool

EVENTS = [
    ("d0-0", "click", "2025-03-31T10:00:00Z", 3),
    ("d0-0", "Purchase", "2025-03-02 00:00:00", 2),
    ("d0-1", "click", "1743400000", 6),
    ("d0-2", "impression", "1743400000000", 9),
    ("d0-3", "click", "2025-03-30T12:00:00.5+02:00", 4),
    ("d0-3", "click", "2025-03-01", 50),
    ("d0-3", "click", "2999-01-01", 50),
    ("elsewhere", "click", "2025-03-30T08:15", 5),
    ("", "search", "2025-03-30", 9),
]


@pytest.fixture
def log(project, annotator, tmp_path):
    make_labels(annotator, dict(zip(make_pool(project, 1, 4), [3, 0, 1, 3], strict=True)))
    rows = "".join(f"Query 0,{document},{kind},{time}\n" * count for document, kind, time, count in EVENTS)
    (tmp_path / "events.csv").write_text(f"query,product_id,event_type,timestamp\n{rows}")
    return tmp_path / "events.csv"


def labels():
    return {label.document: label.chosen for label in InteractionLabel.objects.all()}


def test_interactions_check_the_qrels_and_never_join_them(qrelgate, project, log):
    before = project_qrels(project)
    check = json.loads(qrelgate("cross-check", "shop", log, "--json").stdout)

    assert labels() == {"d0-0": True, "d0-1": True, "d0-2": False, "elsewhere": True}
    assert "from 2025-03-02 to 2025-03-31" in check["summary"]
    assert (check["pairs"], check["ungraded"], check["kappa"]) == (3, 1, pytest.approx(0.4))
    assert [(row["document"], row["interactions"]) for row in check["disagreements"]] == [("d0-1", 6)]
    assert project_qrels(project).equals(before) and project.pairs.count() == 4
    assert "1 of the 2 graded pairs" in qrelgate("cross-check", "shop").stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--min-count", 7], {"d0-2": False}),
        (["--min-count", 50, "--days", 31], {"d0-3": True}),
        (["--until", "2025-03-01"], {"d0-3": True}),
        (["--min-count", 2, "--positive", "purchase", "--until", "2025-03-02", "--days", 1], {"d0-0": True}),
        (["--min-count", 1000], {}),
    ],
)
def test_the_minimum_count_look_back_and_positive_kinds_can_be_set(qrelgate, log, options, expected):
    qrelgate("cross-check", "shop", log)
    qrelgate("cross-check", "shop", log, *options)
    assert labels() == expected


def test_a_table_of_click_counts_by_query_id_will_do(qrelgate, log):
    log.write_text("query_id,doc_id,clicks\nq0,d0-0,12\nq0,d0-1,2\n")
    check = json.loads(qrelgate("cross-check", "shop", log, "--json").stdout)
    assert "of any date" in check["summary"] and check["kappa"] is None
    assert labels() == {"d0-0": True}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("query 0,d,click,03/04/2025", "line 2: The time"),
        ("query 0,d,tap,2025-03-04", "its kinds are “tap”"),
        ("unknown,d,click,2025-03-04", "one of the project's queries"),
    ],
)
def test_a_log_that_cant_be_used_says_why_and_the_last_one_stays(qrelgate, log, row, cause):
    qrelgate("cross-check", "shop", log)
    log.write_text(f"query,doc_id,action,date\n{row}\n")
    assert cause in qrelgate("cross-check", "shop", log, status=2).stderr
    assert len(labels()) == 4


SETTINGS = {"positive": "click", "min_count": 6, "days": 30}


def preview_address(client, file):
    return client.post("/projects/shop/query-sets/", {"form": "interactions", "interactions-file": file}).url


def test_the_preview_asks_for_the_encoding_and_the_kind_and_keeps_a_refused_log(lead, lead_client, log):
    rows = "Query 0;d0-0;click;6\nQuery 0;d0-1;Einblendung;7\n"
    log.write_bytes(f"query;sku;Tätigkeit;count\n{rows}".encode("cp1252"))
    with log.open("rb") as file:
        address, answers = preview_address(lead_client, file), SETTINGS | {"load": ""}
    assert "name its encoding" in lead_client.post(address, answers).text
    answers["file0-encoding"] = "cp1252"
    assert "kind of interaction, and “Tätigkeit” could" in lead_client.post(address, answers).text
    answers["file0-column:Tätigkeit"] = "kind"
    refused = lead_client.post(address, answers | {"positive": "buy"}).text
    assert "Nothing in it is “buy”" in refused and 'name="load"' in refused and labels() == {}
    assert lead_client.post(address, answers).status_code == 302
    assert labels() == {"d0-0": True, "d0-1": False}

    with log.open("rb") as file:
        sent = {"file": file, "encoding": "cp1252", "kind_column": "Tätigkeit", "min_count": 7}
        api_client(lead).post("/api/projects/shop/cross-check/", sent)
    assert labels() == {"d0-1": False}


def test_the_page_and_the_api_do_the_same(lead, lead_client, log):
    api, url = api_client(lead), "/api/projects/shop/cross-check/"
    assert api.get(url).status_code == 409
    with log.open() as file:
        assert api.post(url, {"file": file}).json()["chosen_irrelevant"] == 1
    with log.open() as file:
        address = preview_address(lead_client, file)
    assert "Interactions: 129." in lead_client.get(address).text
    assert lead_client.post(address, SETTINGS | {"load": ""}).status_code == 302
    assert "0 of the 1 graded pairs" in lead_client.get("/projects/shop/query-sets/cross-check/").text
