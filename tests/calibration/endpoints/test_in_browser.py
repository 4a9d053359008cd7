from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.http_server import running_service
from tests.support.providers import KEY, Groq


def test_the_operator_goes_from_a_key_to_a_tested_judge(open_page, project, admin_user, worker):
    page = open_page(admin_user)
    page.goto("/endpoints/?project=shop")
    page.get_by_label("Provider", exact=True).select_option("Groq")
    expect(page.get_by_label("Address")).to_have_value("https://api.groq.com/openai/v1")
    expect(page.get_by_label("Name", exact=True)).to_have_value("groq")
    assert_accessible(page)
    with running_service(Groq()) as server:
        page.get_by_label("Address").fill(server.url + Groq.path)
        page.get_by_label("Key", exact=True).fill(KEY)
        page.get_by_role("button", name="Save the endpoint").click()
        expect(page.locator("#models option")).to_have_attribute("value", Groq.model)
        page.get_by_label("Name", exact=True).fill("llama")
        page.get_by_label("Model", exact=True).fill(Groq.model)
        page.get_by_role("button", name="Add the judge").click()
        expect(page.locator("#test")).to_contain_text("It graded 3 of 3")
        assert_accessible(page)
