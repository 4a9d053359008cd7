import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from labelling.annotating.models import Label
from tests.support.builders import api_client
from tests.support.other_tools import quepid_book

RANKINGS = {
    "old.csv": "Begriff,sku,Platz\ntent,a,2\ntent,b,1\n",
    "new.csv": "Suche,sku,Rang\ntent,c,2\ntent,d,1\n",
}


def files(contents):
    return [
        SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
        for name, content in contents.items()
    ]


def upload(client, kind, contents):
    return client.post("/projects/shop/data/upload/", {"kind": kind, "file": files(contents)}).url


def shown(page):
    """What each of the files' lists shows, by its field's name."""
    lists = re.findall(r'<select name="(file\d[^"]*)"(.*?)</select>', page.text, re.DOTALL)
    chosen = r"<option [^>]*selected>([^<]*)"
    return {n: (re.search(chosen, body) or re.search("<option [^>]*>([^<]*)", body))[1] for n, body in lists}


def rankings(project):
    return {run.name: run.rankings.get().documents for run in project.runs.all()}


def test_each_file_has_its_own_columns_and_one_that_could_be_the_rank_is_asked_about(project, lead_client):
    address = upload(lead_client, "runs", RANKINGS)
    answers = {"file0-column:Begriff": "query", "file1-column:Suche": "query", "load": ""}
    page = lead_client.post(address, answers)
    assert "“Platz” could" in page.text and not project.runs.exists()
    assert (shown(page)["file0-column:Platz"], shown(page)["file1-column:Rang"]) == ("Choose…", "Not used")
    assert shown(page)["file1-column:sku"] == "Document&#x27;s id"
    assert "Only one of" in lead_client.post(address, answers | {"file0-column:Platz": "query"}).text
    lead_client.post(address, answers | {"file0-column:Platz": "rank", "file1-column:Rang": "unused"})
    assert rankings(project) == {"old": ["b", "a"], "new": ["c", "d"]}


def test_the_api_takes_choices_for_each_file(project, lead):
    by_file = {
        "old.csv": {"columns": {"query": "Begriff", "rank": "Platz"}},
        "new.csv": {"columns": {"query": "Suche"}, "unused": ["Rang"]},
    }
    sent = {"kind": "runs", "file": files(RANKINGS), "by_file": json.dumps(by_file)}
    assert api_client(lead).post("/api/projects/shop/load/", sent).status_code == 200
    assert rankings(project) == {"old": ["b", "a"], "new": ["c", "d"]}


def test_the_encoding_and_the_header_are_asked_for_and_a_field_can_be_left_out(project, lead_client):
    content = "Nummer;Titel;Marge\nKANNE;Théière;hoch\nZELT;Zelt;tief\n".encode("cp1252")
    address, answers = upload(lead_client, "documents", {"a.csv": content}), {"load": ""}
    for doubt, field, answer in [
        ("name its encoding", "file0-encoding", "cp1252"),
        ("may name the columns", "file0-header", "yes"),
        ("known to hold the document", "file0-column:Nummer", "document"),
    ]:
        page = lead_client.post(address, answers)
        assert doubt in page.text and field in shown(page)
        answers[field] = answer
    lead_client.post(address, answers | {"file0-column:Marge": "unused", "file0-column:column 1": "document"})
    assert project.documents.get(key="KANNE").fields == {"Titel": "Théière"}


def test_quepids_ai_judge_is_asked_about_and_never_loads_as_a_person(project, lead_client):
    book = quepid_book([[3, 2]]).replace('"rater1@shop.test"', "null")
    address = upload(lead_client, "labels", {"book.json": book})
    page = lead_client.get(address).text
    assert "no e-mail address, so may be" in page and "file0-unnamed_are_people" in page
    lead_client.post(address, {"made_by": "people", "load": ""})
    assert list(Label.objects.values_list("member__name", "grade")) == [("rater0@shop.test", 3)]
