"""Every page of a project that has been through the whole job, as people's browsers show it."""

import pytest

from tests.support.browser import assert_accessible
from tests.support.routes import address, all_routes, project_with_everything

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


def is_page(reply):
    whole = reply.status_code == 200 and b"<!doctype html>" in reply.getvalue()[:40]
    return whole and "Content-Disposition" not in reply


@pytest.mark.timeout(600)
def test_every_page_is_accessible_and_fits_a_phone(
    request, transactional_db, admin_user, admin_client, tmp_path
):
    project, faults = project_with_everything(tmp_path), []
    # The browser starts second, because it takes the event loop that the judges need.
    page = request.getfixturevalue("open_page")(admin_user)
    routes = [route for name, route, method in all_routes() if method == "get"]
    paths = [address(route, project.slug) for route in routes if not route.startswith("/api/projects")]
    paths = [path for path in paths if is_page(admin_client.get(path))]
    for path in paths:
        page.goto(path)
        for scheme, size in (("light", WIDE), ("dark", PHONE)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            try:
                assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], "too wide"
                assert_accessible(page)
            except AssertionError as fault:
                faults.append(f"{path}, {scheme}: {fault}")
    assert len(paths) > 40
    assert not faults, "\n".join(faults)
