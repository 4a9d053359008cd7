"""The main job from the pages alone, with two annotators at the keyboard."""

import re

import pytest
from playwright.sync_api import expect

from calibration.gate.models import Calibration
from calibration.gate.status import status_of
from labelling.accounts.actions import first_account_link
from labelling.pool.models import Pair
from labelling.projects.models import Project
from labelling.team.models import Member
from qrelgate.tasks import PERIODIC_TASKS
from tests.support.annotating import on_screen, press, saved, work
from tests.support.browser import assert_accessible
from tests.support.calibrating import people_of, seed_draws
from tests.support.generated import generate
from tests.support.reference import read_grades
from tests.support.servers import wait_for

PASSWORD = "a long enough phrase"
PATIENCE = 120_000
KEYS_A_ROUND = 2


@pytest.fixture(autouse=True)
def few_canaries_and_short_waits(monkeypatch):
    monkeypatch.setattr("calibration.drift.canaries.CANARIES", 10)
    task, _ = PERIODIC_TASKS["advance_calibrations"]
    monkeypatch.setitem(PERIODIC_TASKS, "advance_calibrations", (task, 0.5))


def click(page, name):
    main = page.get_by_role("main")
    main.get_by_role("button", name=name, exact=True).or_(
        main.get_by_role("link", name=name, exact=True)
    ).first.click()


def go_to(page, entry):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=entry, exact=True).click()


def make_account(page, link, username, button):
    page.goto(link)
    page.fill("[name=username]", username)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    click(page, button)


def upload(page, kind, path):
    page.goto("/projects/shop/")
    click(page, f"Upload {kind}")
    page.set_input_files("[type=file]", path)
    click(page, "Preview")
    click(page, f"Load the {kind}")
    page.wait_for_url("**/data/", timeout=PATIENCE)


def invite(lead, page, name):
    go_to(lead, "People")
    lead.fill("input[name=name]", name)
    click(lead, "Make an invite link")
    make_account(
        page, re.search(r'http://[^\s"<]+/join/[^\s"<]+', lead.content())[0], name, "Make an account and join"
    )


def add_judge(lead, name, model):
    go_to(lead, "Judges")
    click(lead, "Add a judge")
    lead.fill("input[name=name]", name)
    lead.fill("[name=model]", model)
    click(lead, "Add the judge")


def label_round(page, member, grade, count):
    """Labels the first few pairs at the keyboard, and the rest straight from the queue, which is quicker."""
    page.goto("/projects/shop/")
    pressed = {}
    for _ in range(min(count, KEYS_A_ROUND)):
        pair = Pair.objects.get(pk=on_screen(page))
        pressed[press(page, str(grade(pair)))] = grade(pair)
    saved(page)
    wait_for(lambda: dict(member.labels.filter(pair__in=pressed).values_list("pair", "grade")) == pressed)
    work(member, grade, limit=count - len(pressed))


def calibrate(lead, people):
    """From a judge's page to its verdict. Returns the verdict's badge."""
    click(lead, "Calibrate")
    lead.wait_for_url(re.compile(r"/calibrations/\d+/"), timeout=PATIENCE)
    calibration = Calibration.objects.latest("pk")

    def settled():
        status = status_of(calibration)
        return (
            status
            if not status.progress or (status.progress.waiting and not status.progress.undrawn)
            else None
        )

    while progress := wait_for(settled).progress:
        wait_for(lambda: calibration.project.label_requests.filter(missing__gt=0).exists())
        for page, member, grade in people:
            label_round(page, member, grade, progress.labels_missing // 2)
    badge = lead.locator("h1 .badge")
    expect(badge).to_have_text(re.compile("Passed|Failed"), timeout=PATIENCE)
    return badge.inner_text()


@pytest.mark.timeout(600)
def test_the_whole_loop_in_a_browser(open_page, worker, stand_in, tmp_path):
    data = generate(queries=30, depth=10)
    folder, lead = data.write(tmp_path), open_page()
    make_account(lead, first_account_link(), "olga", "Make the account")
    click(lead, "New project")
    lead.fill("[name=title]", "shop")
    click(lead, "Create the project")
    for kind, name in [("documents", "documents.tsv"), ("runs", "old.run"), ("queries", "queries.tsv")]:
        upload(lead, kind, folder / name)
    lead.fill("[name=depth]", "10")
    click(lead, "Pool the runs")
    expect(lead.get_by_text("300 pairs").first).to_be_visible(timeout=PATIENCE)
    seed_draws(Project.objects.get())

    people = []
    for name, grade in people_of(data).items():
        invite(lead, page := open_page(), name)
        people.append((page, Member.objects.get(name=name), grade))
    go_to(lead, "Judges")
    click(lead, "Endpoints")
    lead.fill("input[name=name]", "stand-in")
    lead.fill("[name=base_url]", stand_in.url)
    click(lead, "Save the endpoint")

    add_judge(lead, "strong", "good")
    assert calibrate(lead, people) == "Passed"
    expect(lead.get_by_role("table").first).to_contain_text("strong v1 (judge)")
    assert_accessible(lead)
    add_judge(lead, "weak", "poor")
    assert calibrate(lead, people) == "Failed"
    lead.goto("/projects/shop/judges/weak/label/")
    expect(lead.get_by_text("weak may not label the pool")).to_be_visible()

    go_to(lead, "Overview")
    assert_accessible(lead)
    click(lead, "Label the pool")
    click(lead, "Label the pool")
    expect(lead.get_by_role("link", name="Export qrels")).to_be_visible(timeout=PATIENCE)
    click(lead, "Export qrels")
    with lead.expect_download() as download:
        click(lead, "Download")
    assert len(read_grades(download.value.path())) == 300
