import pytest

from labelling.corpus.display import usual_kind
from tests.support.builders import api_client, make_labels, make_pool

PAGE = "/projects/shop/settings/"


def rows(*choices):
    sent = {"form-TOTAL_FORMS": len(choices), "form-INITIAL_FORMS": len(choices)}
    for n, choice in enumerate(choices):
        sent |= {
            f"form-{n}-{part}": value for part, value in zip(("name", "kind", "place"), choice, strict=True)
        }
    return sent


@pytest.fixture(autouse=True)
def documents(project):
    make_pool(project)


def shown(project):
    project.refresh_from_db()
    return [(field["name"], field["kind"]) for field in project.shown_fields]


def test_a_lead_orders_the_fields_and_is_told_of_the_calibration(project, lead_client):
    reply = lead_client.post(PAGE + "fields/", rows(("title", "price", 2), ("text", "title", 1)), follow=True)
    assert shown(project) == [("text", "title"), ("title", "price")]
    assert "Saved. Judges see" in reply.text


def test_saving_the_fields_as_they_are_changes_nothing_once_there_are_labels(project, lead_client, annotator):
    make_labels(annotator, {project.pairs.first(): 1})
    lead_client.post(PAGE + "fields/", rows(("title", "title", 1), ("text", "text", 2)))
    assert shown(project) == []


def test_the_preview_follows_the_choice_and_saves_nothing(project, lead_client):
    choice = rows(("title", "title", 1), ("text", "", 2))
    preview = lead_client.post(PAGE + "fields/", choice, headers={"HX-Request": "true"}).text
    assert "Result 0" in preview and "Text 0" not in preview
    assert shown(project) == []


def test_hiding_every_field_is_refused(lead_client):
    assert "at least one field" in lead_client.post(PAGE + "fields/", rows(("title", "", 1))).text


def test_title_and_highlighting(project, lead_client):
    lead_client.post(PAGE, {"title": "Garden shop", "highlight_query": "on"})
    project.refresh_from_db()
    assert (project.title, project.highlight_query) == ("Garden shop", True)


def test_the_api_changes_only_what_it_is_given(lead):
    api, fields = api_client(lead), [{"name": "text", "kind": "text"}]
    api.patch(
        "/api/projects/shop/settings/", {"shown_fields": fields, "highlight_query": True}, format="json"
    )
    reply = api.patch("/api/projects/shop/settings/", {"title": "Garden"}, format="json")
    assert reply.json() == {
        "shown_query_columns": [],
        "title": "Garden",
        "highlight_query": True,
        "shown_fields": fields,
        "hidden_fields": [],
        "bears_on_relevance": {},
    }


def test_the_command_line_names_a_field_that_no_document_has(project, qrelgate):
    assert "title, text" in qrelgate("settings", "shop", "--show", "titel", status=2).stderr
    assert "new calibration" in qrelgate("settings", "shop", "--show", "text=link", "--show", "title").stderr
    assert shown(project) == [("text", "link"), ("title", "title")]
    qrelgate("settings", "shop", "--show-all")
    assert shown(project) == []


def test_a_spreadsheets_headings_say_how_its_fields_are_shown():
    names = ["Product name", "Price (£)", "Image URL", "Product link", "Brand name", "Price band"]
    assert list(map(usual_kind, names)) == ["title", "price", "image", "link", "text", "text"]
