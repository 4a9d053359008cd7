from rest_framework.test import APIClient

from labelling.accounts.tokens import create_token
from tests.labelling.accounts.test_accounts import PASSWORD, log_in, sign_up
from tests.support.builders import api_client, make_project


def with_token(secret):
    return APIClient(headers={"Authorization": f"Token {secret}"})


def test_changing_the_password_takes_the_old_one_and_keeps_this_login(annotator, client):
    client.force_login(annotator.user)
    change = {"old": "correct horse", "new": PASSWORD, "again": PASSWORD}
    assert "not your current password" in client.post("/account/", change | {"old": "guess"}).text
    assert "differ" in client.post("/account/", change | {"again": "slip"}).text
    assert "too short" in client.post("/account/", change | {"new": "a1", "again": "a1"}).text
    assert "password is changed" in client.post("/account/", change, follow=True).text
    assert log_in(PASSWORD).status_code == 302


def test_a_token_is_shown_once_and_can_be_revoked_only_by_its_owner(lead, annotator, client):
    client.force_login(lead.user)
    secret = client.post("/account/", {"name": "nightly", "project": lead.project.pk}).context["secret"]
    assert secret not in client.get("/account/").text
    revoke = f"/account/tokens/{lead.user.tokens.get().pk}/revoke/"
    for user, status in ((annotator.user, 200), (lead.user, 401)):
        client.force_login(user)
        client.post(revoke)
        assert with_token(secret).get("/api/projects/").status_code == status


def test_a_projects_token_opens_no_account(lead, annotator):
    api = api_client(lead)
    assert api.post("/api/account/tokens/", {"name": "wider"}).status_code == 403
    assert api.post(f"/api/projects/shop/members/{annotator.pk}/reset-link/").status_code == 403


def test_an_account_token_makes_tokens_for_its_own_projects_only(lead):
    make_project("other")
    api = with_token(create_token(user=lead.user, name="mine"))
    assert api.post("/api/account/tokens/", {"name": "ci", "project": "other"}).status_code == 404
    assert api.post("/api/account/tokens/", {"name": "ci", "project": "shop"}).status_code == 201
    assert api.post("/api/account/tokens/", {"name": "all"}, format="json").status_code == 201
    assert [row["project"] for row in api.get("/api/account/tokens/").json()["results"]] == [
        None,
        "shop",
        None,
    ]


def test_a_lead_runs_the_members_through_the_api(lead, client):
    api, members = with_token(create_token(user=lead.user, name="mine")), "/api/projects/shop/members/"
    sign_up(client, api.post(members, {"name": "bo"}).json()["link"], "bo")
    bo = api.get(members).json()["results"][-1]
    assert bo["standing"] == "joined"
    assert api.put(f"{members}{bo['id']}/", {"role": "lead"}).json()["role"] == "lead"
    assert "/reset-password/" in api.post(f"{members}{bo['id']}/reset-link/").json()["link"]
    api.delete(f"{members}{bo['id']}/")
    assert api.get(members).json()["results"][-1]["standing"] == "removed"


def test_a_lead_runs_the_members_from_the_page(lead_client, annotator):
    page = "/projects/shop/members/"
    assert "/join/" in lead_client.post(page, {"name": "bo", "role": "annotator"}).text
    assert "/reset-password/" in lead_client.post(page, {"reset": annotator.pk}).text
    assert "now a lead" in lead_client.post(f"{page}{annotator.pk}/", {"role": "lead"}, follow=True).text
    assert "is removed" in lead_client.post(f"{page}{annotator.pk}/", {"remove": ""}, follow=True).text
