import pytest
from django.test import Client

from core.errors import Refused
from labelling.team.actions import invite, remove_member
from tests.labelling.accounts.test_accounts import sign_up
from tests.support.builders import api_client, make_labels, make_member, make_pool, make_project


def projects_seen(token):
    reply = Client().get("/api/projects/", headers={"Authorization": f"Token {token}"})
    return [project["slug"] for project in reply.json()["results"]]


def test_an_invite_survives_being_looked_at_and_works_once(project, qrelgate, client, settings):
    link = qrelgate("invite", "shop", "Bo Berg", "--role", "lead").stdout.strip()
    link = link.removeprefix(settings.PUBLIC_URL)
    assert 'value="Bo_Berg"' in Client().get(link).text
    assert sign_up(client, link, "bo").url == "/projects/shop/"
    member = project.members.get()
    assert (member.name, member.role, member.user.username) == ("Bo Berg", "lead", "bo")
    assert sign_up(Client(), link, "another").status_code == 409


def test_a_logged_in_account_joins_a_second_project(annotator, client):
    other = make_project("other")
    client.force_login(annotator.user)
    client.post(invite(project=other, name="ana"))
    assert other.members.get().user == annotator.user


def test_one_account_cannot_be_two_raters(project, lead_client):
    link = invite(project=project, name="bo")
    assert "send it to bo" in lead_client.get(link).text
    assert lead_client.post(link).status_code == 409
    assert sign_up(Client(), link, "bo").status_code == 302


def test_a_rater_from_a_file_keeps_their_labels(project, client):
    rater = project.members.create(name="bo")
    make_labels(rater, {make_pool(project)[0]: 0})
    sign_up(client, invite(project=project, name="bo"), "bo")
    assert project.members.get(user__username="bo").labels.get().grade == 0


def test_a_member_made_for_a_token_can_join_and_keeps_it(project, qrelgate, client):
    token = qrelgate("token", "shop", "bo", "--role", "lead").stdout.strip()
    sign_up(client, invite(project=project, name="bo"), "bo")
    assert project.members.get(user__username="bo").is_lead
    assert projects_seen(token) == ["shop"]


def test_token_prints_only_the_token_and_changes_a_role_only_when_told(lead, qrelgate):
    output = qrelgate("token", "shop", "lena").stdout
    assert projects_seen(output.removesuffix("\n")) == ["shop"]
    assert lead.project.members.get().role == "lead"
    qrelgate("token", "shop", "lena", "--role", "annotator")
    assert lead.project.members.get().role == "annotator"


def test_a_new_invite_replaces_the_one_before(project, client):
    first, second = invite(project=project, name="bo"), invite(project=project, name="bo")
    assert [client.get(link).status_code for link in (first, second)] == [409, 200]


def test_an_invite_cannot_take_the_place_of_someone_who_has_joined(project, annotator):
    with pytest.raises(Refused, match="already joined"):
        invite(project=project, name="ana")


@pytest.mark.parametrize("name", [" ", "a\nb", "a\0b", "\udc80", "x" * 151])
def test_a_bad_name_is_refused(project, qrelgate, name):
    assert "one line" in qrelgate("invite", "shop", name, status=2).stderr


def test_removal_shuts_out_and_a_new_invite_lets_back_in(project, annotator, qrelgate, client):
    make_labels(annotator, {make_pool(project)[0]: 2})
    script = api_client(annotator)
    client.force_login(annotator.user)
    qrelgate("member", "shop", "ana", "--remove")
    assert client.get("/projects/shop/").status_code == 404
    assert script.get("/api/projects/").status_code == 401
    assert annotator.labels.counting().count() == 1
    assert "removed" in qrelgate("members", "shop").stdout
    qrelgate("token", "shop", "ana", status=1)
    client.post(invite(project=project, name="ana", same_person=True))
    assert client.get("/projects/shop/").status_code != 404


def test_a_lead_cannot_leave_the_project_without_one(project, lead):
    with pytest.raises(Refused, match="Another lead"):
        remove_member(member=lead, by=lead)
    remove_member(member=lead, by=make_member(project, "lars", "lead"))
    assert lead.removed_at
