import json
import re
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.endpoints.models import Endpoint
from loading.query_sets.actions import STRATA, sample_strata, with_strata
from tests.support.builders import api_client, make_pool, make_project
from tests.support.http_server import running_service
from tests.support.waiting_jobs import run_waiting_jobs

SEARCHES = {f"thing {rank}": 1200 // rank for rank in range(1, 301)}


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("Search term;Searches\n" + "".join(f"{text};{n:,}\n" for text, n in SEARCHES.items()))
    return path


def tags(project):
    return dict(project.queries.values_list("text", "tags"))


def test_a_sample_takes_a_third_from_each_stratum_and_records_the_choice(qrelgate, project, log):
    printed = json.loads(qrelgate("sample-queries", "shop", log, "--size", 9, "--seed", 4, "--json").stdout)
    assert Counter(tag for (tag,) in tags(project).values()) == dict.fromkeys(STRATA, 3)
    record = project.query_sets.get()
    assert record.queries == printed["queries"] and record.settings["seed"] == 4
    assert all(query["searches"] == SEARCHES[query["text"]] for query in record.queries)
    for stratum in record.settings["strata"].values():
        assert stratum["searches"] / sum(SEARCHES.values()) == pytest.approx(1 / 3, abs=0.03)


def test_the_seed_decides_and_not_the_logs_form_or_order(qrelgate, project, log, tmp_path):
    raw = tmp_path / "raw.txt"
    lines = [
        text.upper() if n % 2 else text for text, count in reversed(SEARCHES.items()) for n in range(count)
    ]
    raw.write_text("\n".join(lines))
    same, other = make_project("same"), make_project("other")
    for slug, file, seed in [("shop", log, 1), ("shop", log, 1), ("same", raw, 1), ("other", log, 2)]:
        qrelgate("sample-queries", slug, file, "--size", 30, "--seed", seed)
    assert tags(project) == tags(same) != tags(other)
    assert project.query_sets.count() == 1


def test_a_query_that_is_there_keeps_its_id_and_tags(qrelgate, project, log):
    project.queries.create(key="007", text="Thing  1", description="Any thing.", tags=["brand", "tail"])
    qrelgate("sample-queries", "shop", log, "--size", 1000)
    assert project.queries.count() == 300
    assert project.queries.values_list("description", "tags").get(key="007") == (
        "Any thing.",
        ["brand", "head"],
    )


@pytest.mark.parametrize("count", ["many", "-1", "1.5", "9" * 30, ""])
def test_a_bad_count_is_named_with_its_line(qrelgate, project, log, count):
    log.write_text(f"query,count\nlamp,3\ndesk,{count}\n")
    assert "log.csv, line 3: The count" in qrelgate("sample-queries", "shop", log, status=2).stderr
    assert not project.queries.exists()


@given(st.lists(st.integers(1, 50), min_size=1, max_size=40), st.integers(1, 60))
def test_strata_follow_frequency_and_a_sample_is_as_full_as_it_can_be(counts, size):
    log = with_strata(pl.DataFrame({"text": [f"q{n}" for n in range(len(counts))], "searches": counts}))
    places = [STRATA.index(stratum) for stratum in log["stratum"]]
    assert places == sorted(places)
    assert log.n_unique(["searches", "stratum"]) == len(set(counts))
    assert sample_strata(log, size, 0)["text"].n_unique() == min(size, len(counts))


def test_a_log_can_be_sampled_on_the_page_and_by_the_api(project, lead, lead_client, log):
    with log.open() as file:
        preview = lead_client.post("/projects/shop/query-sets/", {"form": "log", "log-file": file}).url
    assert "Different queries" in lead_client.get(preview).text and not project.queries.exists()
    assert "Drew 3 queries" in lead_client.post(preview, {"load": "", "size": 3, "seed": 0}, follow=True).text
    with log.open() as file:
        reply = api_client(lead).post("/api/projects/shop/query-sets/sample/", {"file": file, "size": 6})
    assert (reply.status_code, len(reply.json()["queries"])) == (201, 6)


def completion(query):
    message = {"role": "assistant", "content": json.dumps({"need": "To find it.", "query": query})}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return {"model": "writer", "choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


def result_number(request):
    return re.search(r"Result (\d+)", request.body["messages"][-1]["content"])[1]


@pytest.fixture
def model(project):
    make_pool(project, 1, 10)
    with running_service(lambda request: completion(f"find {result_number(request)}")) as service:
        Endpoint.objects.create(name="local", base_url=service.url).projects.add(project)
        yield service


SPEC = "openai=writer,endpoint=local"


def test_synthetic_queries_are_tagged_and_each_names_its_document(qrelgate, project, model):
    assert "wrote 4 queries" in qrelgate("synthetic-queries", "shop", SPEC, "--size", 4).stdout
    for query in project.query_sets.get().queries:
        stored = project.queries.get(key=query["id"])
        assert (stored.tags, stored.description) == (["synthetic"], "To find it.")
        assert stored.text == f"find {query['document'].removeprefix('d0-')}"
    qrelgate("synthetic-queries", "shop", SPEC)
    assert project.queries.count() == 11
    assert "no document left" in qrelgate("synthetic-queries", "shop", SPEC, status=1).stderr


def test_a_budget_stops_the_writing_and_what_was_paid_for_is_kept(qrelgate, project, model):
    message = qrelgate("synthetic-queries", "shop", SPEC, "--max-judgments", 4, status=3).stderr
    assert "budget" in message and len(model.requests) == 4
    assert project.queries.filter(key__startswith="synthetic").count() == 3
    assert "No price" in qrelgate("synthetic-queries", "shop", SPEC, "--max-cost", 1, status=1).stderr
    assert len(model.requests) == 4


def test_a_real_query_is_never_tagged_synthetic_and_a_bad_reply_is_listed(qrelgate, project, model):
    model.reply = lambda request: completion("" if result_number(request) == "3" else "Query 0")
    message = qrelgate("synthetic-queries", "shop", SPEC, status=3).stderr
    assert "not added: 9" in message and "d0-3: The reply had no query" in message
    assert tags(project) == {"query 0": []}


def test_a_lead_can_use_only_the_operators_endpoints(project, lead, lead_client, model):
    api, url = api_client(lead), "/api/projects/shop/query-sets/synthetic/"
    assert api.post(url, {"spec": f"openai=writer,base_url={model.url}"}).status_code == 409
    assert api.post(url, {"spec": f"{SPEC},api_key_env=OTHER"}).status_code == 400
    assert api.post(url, {"spec": SPEC, "size": 2}).status_code == 202
    run_waiting_jobs()
    fields = {"endpoint": "local", "model": "writer", "size": 3, "seed": 0}
    lead_client.post(
        "/projects/shop/query-sets/", {"form": "synthetic"} | {f"synthetic-{n}": v for n, v in fields.items()}
    )
    run_waiting_jobs()
    assert project.queries.count() == 6
