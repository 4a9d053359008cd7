"""The labelling page when a key slips, the network drops, or a lead changes something meanwhile."""

import pytest
from playwright.sync_api import expect

from calibration.gate.freezes import set_aside
from labelling.annotating.models import Comment, Label
from labelling.gold.actions import set_gold
from labelling.pool.models import Part
from labelling.projects.actions import change_settings
from labelling.queue.actions import queue_pool
from labelling.team.actions import remove_member
from tests.support.annotating import on_screen, press, press_twice, saved, start_labelling, stored
from tests.support.builders import make_pool

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pairs(project):
    made = make_pool(project, queries=1, depth=4)
    queue_pool(project=project, overlap=1)
    return made


@pytest.fixture
def page(open_page, annotator, pairs):
    return start_labelling(open_page(annotator.user))


def comment(page, text):
    page.keyboard.press("c")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_backspace_mends_a_comment_and_undo_twice_undoes_one(page):
    first = press(page, "1")
    comment(page, "typoo")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    second = press(page, "2")
    third = press(page, "3")
    press_twice(page, "u")
    assert on_screen(page) == third
    saved(page)
    assert stored() == {first: 1, second: 2}
    assert Label.objects.get(pair=second).comment == "typo"


def test_a_comment_is_kept_in_training_and_on_a_skip(open_page, project, pairs, annotator, lead_client):
    project.pairs.filter(pk=pairs[0].pk).update(part=Part.PRACTICE)
    set_gold(project=project, pair_id=pairs[0].pk, grade=3, training=True)
    page = start_labelling(open_page(annotator.user))
    comment(page, "Unsure")
    press(page, "0")
    comment(page, ", and still")
    page.keyboard.press("Enter")
    comment(page, "In Dutch")
    skipped = press(page, "s")
    saved(page)
    assert list(Comment.objects.order_by("pk").values_list("pair", "text")) == [
        (pairs[0].pk, "Unsure"),
        (pairs[0].pk, "Unsure, and still"),
        (skipped, "In Dutch"),
    ]
    assert "In Dutch" in lead_client.get(f"/projects/shop/pool/{skipped}/").text
    assert f"/pool/{skipped}/" in lead_client.get("/projects/shop/pool/?labels=commented").text


def test_offline_undo_works_after_the_last_pair_and_my_labels_says_what_is_unsent(page):
    page.context.route("**/outbox/", lambda route: route.abort())
    given = [press(page, key) for key in "0123"]
    expect(page.get_by_text("Fetching your next pairs")).to_be_visible()
    page.keyboard.press("u")
    assert on_screen(page) == given[-1]
    other_tab = page.context.new_page()
    other_tab.goto("/projects/shop/my-labels/")
    expect(other_tab.get_by_text("may lack 5 answers")).to_be_visible()


def test_a_field_that_is_hidden_leaves_the_loaded_pairs(page, project):
    change_settings(project=project, shown_fields=[{"name": "title", "kind": "title"}])
    press(page, "1")
    expect(page.locator("#document")).not_to_contain_text("about query")
    page.route("**/outbox/", lambda route: route.abort())
    press(page, "2")
    assert "about query" not in page.inner_text("#document")


@pytest.mark.parametrize(
    ("leave", "told"), [(remove_member, "You have been removed"), (set_aside, "Your labels are set aside")]
)
def test_someone_removed_or_set_aside_is_told_so(page, annotator, leave, told):
    expect(page.locator("#left")).to_have_text("4 left")
    leave(member=annotator)
    press(page, "1")
    expect(page.get_by_role("heading", name=told)).to_be_visible()
    expect(page.locator("#left")).to_be_hidden()
    expect(page.locator("#troubles .notice:visible")).to_have_count(0)


def test_a_key_pressed_twice_answers_no_unseen_gold_pair(open_page, project, pairs, lead):
    project.pairs.update(part=Part.PRACTICE)
    page = open_page(lead.user)
    # Presses the key again the moment that the next page can take it.
    page.add_init_script(f"""addEventListener("DOMContentLoaded", () => {{
        if (!location.pathname.endsWith("/gold/{pairs[1].pk}/")) return;
        for (const type of ["keydown", "keyup"])
            document.body.dispatchEvent(new KeyboardEvent(type, {{key: "2", code: "Digit2", bubbles: true}}));
    }})""")
    page.goto(f"/projects/shop/gold/{pairs[0].pk}/")
    press_twice(page, "2")
    page.wait_for_url(f"**/gold/{pairs[1].pk}/")
    with page.expect_navigation():
        page.keyboard.press("0")
    assert dict(project.rubric.gold.values_list("pair", "grade")) == {pairs[0].pk: 2, pairs[1].pk: 0}
