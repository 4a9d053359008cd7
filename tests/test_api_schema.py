from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_the_schema_is_valid(lead_client, capsys):
    GENERATOR_STATS.reset()
    schema = lead_client.get("/api/schema/", headers={"Accept": "application/json"}).json()
    assert not GENERATOR_STATS, capsys.readouterr().err
    validate_schema(schema)


def test_the_page_shows_every_operation_and_needs_no_other_host(open_page, admin_user, live_server):
    page, fetched = open_page(admin_user), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/docs/")
    schema = page.request.get("/api/schema/", headers={"Accept": "application/json"}).json()
    page.wait_for_selector(".opblock-tag")
    shown = 0
    for topic in page.locator(".opblock-tag").all():
        topic.dispatch_event("click")
        page.wait_for_selector(".opblock")
        shown += page.locator(".opblock").count()
        topic.dispatch_event("click")
        page.wait_for_selector(".opblock", state="detached")
    assert shown == sum(map(len, schema["paths"].values()))
    page.locator("[data-tag=evaluations]").click()
    page.locator(".opblock-post [data-path='/api/projects/{project}/evaluations/']").click()
    expect(page.locator(".opblock-body")).to_contain_text("resamples")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(page)
    assert all(url.startswith((live_server.url, "data:")) for url in fetched)


def test_an_unknown_route_answers_in_json(lead_client):
    response = lead_client.get("/api/projects/shop/label/")
    assert (response.status_code, "/api/docs/" in response.json()["detail"]) == (404, True)
    assert "Nothing here" in lead_client.get("/nowhere/").text
