import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from calibration.endpoints.models import Endpoint
from calibration.judges.selectors import get_judge
from tests.support.builders import api_client, make_pool
from tests.support.judging import counting_grades, frozen_judge
from tests.support.stand_in import completion
from tests.support.waiting_jobs import run_waiting_jobs

API = "/api/projects/shop"


@pytest.fixture
def local(project, endpoint, qrelgate):
    qrelgate("endpoint", "local", endpoint.url, "--project", "shop")


def test_a_lead_adds_and_edits_a_judge_at_the_operators_endpoint(project, local, lead_client):
    form = {
        "name": "<b>",
        "endpoint": "local",
        "model": "m",
        "prompt": "Be <b>fair</b>.",
        "options": "seed=1",
    }
    new = reverse("judge-new", args=["shop"])
    assert "letters, digits" in lead_client.post(new, form).text
    assert (
        "key come from the endpoint"
        in lead_client.post(new, {**form, "name": "j", "options": "api_key_env=KEY"}).text
    )
    assert "Be &lt;b&gt;fair" in lead_client.post(new, {**form, "name": "j"}, follow=True).text
    assert "already" in lead_client.post(new, {**form, "name": "j"}).text
    lead_client.post(reverse("judge-edit", args=["shop", "j"]), {**form, "options": "seed=2, top_p=0.5"})
    assert get_judge(project, "j").spec == "openai=m,endpoint=local,seed=2,top_p=0.5"
    lead_client.post(new, {"mock": ""})
    listed = lead_client.get(reverse("judges", args=["shop"])).text
    assert ("j v2" in listed, listed.count("Not calibrated")) == (True, 2)


def test_only_the_operator_keeps_endpoints(lead_client, lead, endpoint, qrelgate, monkeypatch):
    monkeypatch.setenv("LOCAL_KEY", "sk-mine")
    form = {"name": "local", "base_url": endpoint.url, "api_key_env": "LOCAL_KEY", "projects": ["shop"]}
    assert lead_client.post(reverse("endpoints"), form).status_code == 403
    assert api_client(lead).post("/api/endpoints/", form, format="json").status_code == 403
    lead_client.force_login(User.objects.create_superuser("olga"))
    page = lead_client.post(reverse("endpoints"), form, follow=True).text
    assert (endpoint.url in page, "sk-mine" in page) == (True, False)
    assert api_client(lead).get(f"{API}/endpoints/").json()["results"] == [{"name": "local"}]
    assert "LOCAL_KEY" in qrelgate("endpoints").stdout
    assert lead_client.delete("/api/endpoints/local/").status_code == 204
    assert not Endpoint.objects.exists()


def test_pages_and_api_refuse_a_judge_that_is_not_frozen(project, local, endpoint, lead, lead_client):
    make_pool(project)
    api = api_client(lead)
    assert (
        api.post(
            f"{API}/judges/", {"name": "j", "spec": "openai=m,endpoint=local"}, format="json"
        ).status_code
        == 201
    )
    for refusal in (
        api.post(f"{API}/judges/j/label/"),
        lead_client.post(reverse("judge-label", args=["shop", "j"])),
    ):
        assert (refusal.status_code, "never been calibrated" in refusal.text) == (409, True)
    assert api.get(f"{API}/judges/j/").json()["freeze"] is None
    assert api.get(f"{API}/judges/nobody/versions/").status_code == 404
    assert endpoint.requests == []


def test_a_frozen_judge_labels_from_the_page_and_the_api(project, local, endpoint, lead, lead_client):
    pairs, api, page = (
        make_pool(project, 10, 4),
        api_client(lead),
        reverse("judge-label", args=["shop", "strong"]),
    )
    frozen_judge(project, "openai=m,endpoint=local,input_price=1000,output_price=2000", canaries=5)
    estimate = api.get(f"{API}/judges/strong/estimate/").json()
    assert (estimate["calls"], estimate["input_tokens"], estimate["cost"]) == (50, 5000, pytest.approx(6))
    assert "$6.00" in lead_client.get(page).text

    text = max(pairs, key=lambda pair: pair.draw).document.fields["text"]
    endpoint.reply = lambda request: (
        completion(None, refusal="<No>") if text in str(request) else completion()
    )
    assert "/jobs/" in lead_client.post(page, {"max_cost": 100}).url
    run_waiting_jobs()
    assert "1 pair failed" in lead_client.get(page).text
    assert "refused: &lt;No&gt;" in lead_client.get(reverse("judge-failed", args=["shop", "strong"])).text
    assert [row["cause"] for row in api.get(f"{API}/judges/strong/failed/").json()["results"]] == [
        "The model refused: <No>"
    ]

    endpoint.reply = lambda request: completion()
    assert api.post(f"{API}/judges/strong/label/", {"concurrency": 2}, format="json").status_code == 202
    run_waiting_jobs()
    assert len(counting_grades()) == 40
    assert "All 40 pairs" in lead_client.get(page).text
