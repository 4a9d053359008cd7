import pytest

from calibration.gate.freezes import set_aside
from labelling.accounts.actions import reset_member_link
from labelling.annotating.actions import reserve_pairs
from labelling.annotating.grades import people_grades
from labelling.queue.actions import queue_pool
from labelling.queue.selectors import own_progress
from labelling.rulings.actions import rule
from labelling.team.actions import invite, remove_member
from tests.support.annotating import work
from tests.support.builders import make_labels, make_member, make_pool


@pytest.mark.parametrize("leave", [remove_member, set_aside])
def test_their_reserved_pairs_go_to_others_at_once(project, annotator, leave):
    make_pool(project)
    queue_pool(project=project, overlap=1)
    reserve_pairs(member=annotator, count=30)
    leave(member=annotator)
    assert len(work(make_member(project, "bo"))) == 12


def test_nothing_is_left_for_someone_set_aside(project, annotator):
    make_pool(project)
    queue_pool(project=project, overlap=1)
    set_aside(member=annotator)
    assert own_progress(annotator).left == 0


def test_a_removed_member_is_told_and_their_reset_link_is_dead(client, lead, annotator):
    link = reset_member_link(member=annotator, by=lead)
    remove_member(member=annotator, by=lead)
    assert "has been used, has expired" in client.get(link).text
    client.force_login(annotator.user)
    page = client.get("/projects/shop/label/")
    assert page.status_code == 404 and "You have been removed" in page.text


def test_a_lead_who_is_set_aside_keeps_their_rulings(project, lead):
    ruled, labelled, *_ = make_pool(project)
    make_labels(lead, {ruled: 0, labelled: 0})
    rule(member=lead, pair=ruled, grade=2)
    set_aside(member=lead)
    assert people_grades(project).select("pair", "grade", "source").rows() == [(ruled.pk, 2, "ruling")]


@pytest.mark.parametrize(
    ("name", "suggested"), [("Seán O'Neil", "Seán_ONeil"), ("(?)", "annotator"), ("ANA@shop", "ANA@shop2")]
)
def test_the_suggested_username_is_accepted(client, project, annotator, name, suggested):
    link = invite(project=project, name=name)
    assert client.get(link).context["form"]["username"].value() == suggested
    client.post(link, {"username": suggested, "password1": "correct horse", "password2": "correct horse"})
    assert project.members.get(name=name).user.username == suggested
