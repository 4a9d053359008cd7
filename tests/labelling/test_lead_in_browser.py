from playwright.sync_api import expect

from labelling.rulings.models import Ruling
from labelling.team.actions import invite
from tests.support.browser import assert_accessible
from tests.support.builders import make_labels, make_member, make_pool


def disagree(project):
    pairs = make_pool(project, queries=1, depth=3)
    make_labels(make_member(project, "bo"), dict.fromkeys(pairs, 0))
    make_labels(make_member(project, "cy"), dict(zip(pairs, [1, 3, 2], strict=True)))
    return pairs


def press(page, key):
    """The page takes a grade in its first quarter second for a slip."""
    page.wait_for_load_state()
    page.wait_for_timeout(300)
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_lead_rules_undoes_skips_and_makes_an_example_by_keyboard(open_page, project, lead):
    pairs, page = disagree(project), open_page(lead.user)
    page.goto("/projects/shop/disagreements/")
    for key, apart in [("1", 2), ("u", 3), ("0", 2), ("e", 2), ("s", 1)]:
        press(page, key)
        expect(page.locator("h1")).to_contain_text(f"{apart} grade")
    assert_accessible(page)
    press(page, "3")
    expect(page.get_by_text("Only the 1 that you skipped")).to_be_visible()
    assert dict(Ruling.objects.filter(ended_at=None).values_list("pair", "grade")) == {
        pairs[1].pk: 0,
        pairs[0].pk: 3,
    }
    page.get_by_role("link", name="Add 1 example to the rubric").click()
    expect(page.locator("#preview")).to_contain_text("For “query 0”: Result 1")


def test_the_previews_follow_the_typing(open_page, project, lead):
    make_pool(project)
    page = open_page(lead.user)
    page.goto("/projects/shop/rubric/")
    page.get_by_label("Instructions").fill("Think of the gardener.")
    expect(page.locator("#preview")).to_contain_text("Think of the gardener.")
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    page.goto("/projects/shop/settings/")
    page.get_by_label("text is shown as").select_option("")
    expect(page.locator("#preview")).not_to_contain_text("Text 0")
    assert_accessible(page)


def test_a_search_goes_on_through_a_large_pool(open_page, project, lead):
    make_pool(project)
    project.pool_size = 10**6
    project.save()
    page = open_page(lead.user)
    page.goto("/projects/shop/pool/")
    page.get_by_label("Best rank up to").fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_text(
        [f"query {n} Result 0 — Text 0 about query {n}. 1" for n in range(3)]
    )
    assert_accessible(page)


def test_the_invite_page_is_accessible(open_page, project):
    page = open_page()
    page.goto(invite(project=project, name="di"))
    assert_accessible(page)


def test_a_phone_names_the_open_page_and_reaches_any_other_from_the_menu(open_page, lead):
    page = open_page(lead.user, viewport={"width": 360, "height": 740})
    page.goto("/projects/shop/settings/")
    page.get_by_role("button", name="Menu Settings").click()
    assert_accessible(page)
    page.get_by_role("link", name="Gold checks").click()
    page.wait_for_url("**/gold/")
