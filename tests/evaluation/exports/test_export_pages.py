from pathlib import Path

import pytest

from loading.query_sets.interactions import load_interactions
from tests.support.browser import assert_accessible
from tests.support.builders import make_labels, make_pool
from tests.support.exports import make_freeze


@pytest.fixture
def page(open_page, lead):
    lead.user.is_superuser = True
    lead.user.save()
    return open_page(lead.user)


def test_a_lead_sees_the_counts_and_downloads(page, project, lead):
    labelled, judged = make_pool(project, 1, 2)
    make_labels(lead, {labelled: 0})
    make_freeze(project, {judged: 3})
    page.goto("/projects/shop/export/")
    page.get_by_role("link", name="certificate of freeze").wait_for()
    assert_accessible(page)
    page.get_by_label("_rank_eval").check()
    page.get_by_label("Index").fill("products")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert '"_index":"products"' in Path(download.value.path()).read_text()


@pytest.mark.parametrize(("query", "chosen"), [("q1", "trec"), ("red kettle", "trec_zip")])
def test_the_format_chosen_at_first_can_hold_the_query_ids(project, lead, lead_client, query, chosen):
    make_labels(lead, dict.fromkeys(make_pool(project, 1, 2), 1))
    project.queries.update(key=query)
    assert f'value="{chosen}" checked' in lead_client.get("/projects/shop/export/").text
    assert lead_client.post("/projects/shop/export/", {"format": chosen, "source": "all"}).streaming


def test_the_operator_adds_edits_and_removes_an_engine(page, project):
    page.goto("/projects/shop/engines/")
    page.get_by_role("link", name="Add an engine").click()
    page.get_by_label("Name", exact=True).fill("live")
    page.get_by_label("URL").fill("http://engine.test/products")
    page.get_by_label("Fields to search").fill("title^2, text")
    page.get_by_role("button", name="Save").click()
    assert_accessible(page)
    saved = project.engines.get().settings
    assert saved["body"]["query"]["multi_match"]["fields"] == ["title^2", "text"]

    page.get_by_role("link", name="Edit live").click()
    assert_accessible(page)
    page.get_by_label("Time-out").fill("5")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Edit live").click()
    assert project.engines.get().settings == saved | {"timeout": 5}
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Yes, remove").click()
    page.get_by_text("No engine yet").wait_for()


def test_queries_from_a_log_stay_text_on_the_pages(page, project, lead, tmp_path):
    (pair,) = make_pool(project, 1, 1)
    make_labels(lead, {pair: 0})
    (tmp_path / "log.csv").write_text("query,doc_id,count\nquery 0,d0-0,9\n<script>x</script>,d,1\n")
    load_interactions(project=project, path=tmp_path / "log.csv")
    page.goto("/projects/shop/query-sets/")
    page.get_by_text("Worth a second look").wait_for()
    assert_accessible(page)
    page.get_by_label("Query log").set_input_files(tmp_path / "log.csv")
    page.get_by_role("button", name="Preview the log").click()
    page.get_by_role("button", name="Draw the sample").click()
    page.wait_for_url("**/query-sets/*/")
    page.get_by_role("cell", name="<script>x</script>").wait_for()
    assert_accessible(page)


def test_past_exports_are_listed_in_the_words_of_the_choices(project, lead, lead_client):
    make_labels(lead, {make_pool(project, 1, 1)[0]: 2})
    lead_client.post("/projects/shop/export/", {"format": "jsonl", "source": "people"}).getvalue()
    assert (
        "<td>JSON Lines</td><td>Rulings and people only</td>"
        in lead_client.get("/projects/shop/export/").text
    )
