import pytest
from playwright.sync_api import expect

from labelling.queue.actions import queue_pool
from tests.support.annotating import on_screen, start_labelling
from tests.support.builders import make_member, make_pool

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("grades", [4, 10])
def test_a_small_phone_has_room_for_the_document_and_every_grade(open_page, project, grades):
    if grades == 10:
        scale = [{**project.rubric.grades[n % 4], "name": f"Relevant to degree {n}"} for n in range(10)]
        project.rubrics.update(grades=scale)
    make_pool(project)
    project.queries.update(description="A long account of what the searcher wants. " * 5)
    queue_pool(project=project, overlap=1)
    member = make_member(project, "Maria-Magdalena.van.der.Westhuizen")
    page = start_labelling(open_page(member.user, is_mobile=True, has_touch=True))
    for width, height in [(375, 553), (320, 568)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("#document").bounding_box()["height"] >= 180
        for button in [*page.locator(".grade").all(), page.get_by_role("button", name="Log out")]:
            expect(button).to_be_in_viewport(ratio=0.99)
        for grade in page.locator(".grade").all():
            assert min(grade.bounding_box()[side] for side in ("width", "height")) >= 44
        assert page.evaluate("document.documentElement.scrollWidth") == width

    first, tapped, other = on_screen(page), page.locator(".grade").last, page.locator(".grade").first
    tapped.tap()
    assert on_screen(page) != first
    for look in ("border-color", "background-color"):
        expect(tapped).to_have_css(look, other.evaluate(f"grade => getComputedStyle(grade)['{look}']"))

    page.get_by_role("button", name="Comment").tap()
    page.set_viewport_size({"width": 320, "height": 350})
    assert page.locator("#document").bounding_box()["height"] >= 150
    page.evaluate("scrollTo(0, 1000)")
    expect(tapped).to_be_in_viewport(ratio=0.99)
