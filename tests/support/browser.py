"""Chromium on the live server's pages, and a check of their accessibility."""

import os
import shutil
import threading
import time

import pytest
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.test import Client

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_chromium():
    names = [os.environ.get("QRELGATE_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def assert_accessible(page):
    """Axe goes into a page once, and only violations come back: the rest is slow to carry."""
    from axe_playwright_python.base import AxeResults
    from axe_playwright_python.sync_playwright import Axe

    # A click can return while the page is still without its stylesheet.
    page.wait_for_load_state()
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
    results = AxeResults({"violations": violations})
    assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"


# By module, because Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not find_chromium():
        pytest.skip("Chromium is missing: put it on PATH, or set QRELGATE_TEST_BROWSER")
    # As long as for an action. The usual five seconds can pass on a busy machine.
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


@pytest.fixture
def quiet_server(live_server, transactional_db):
    """Lets the requests that closing pages sent finish, before the database is emptied under them."""
    busy = set()

    def note(signal, **details):
        (busy.add if signal is request_started else busy.discard)(threading.get_ident())

    request_started.connect(note)
    request_finished.connect(note)
    yield live_server
    time.sleep(0.15)
    deadline = time.monotonic() + 10
    while busy - {threading.get_ident()} and time.monotonic() < deadline:
        time.sleep(0.05)


@pytest.fixture
def open_page(browser, live_server, quiet_server):
    """Opens a page as a user, or as nobody. A script error or a breach of policy fails the test."""
    contexts, errors = [], []

    def opened(user=None, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        contexts.append(context)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on(
            "console", lambda entry: "Content Security Policy" in entry.text and errors.append(entry.text)
        )
        return page

    yield opened
    for context in contexts:
        context.close()
    assert errors == []
