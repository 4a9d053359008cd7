"""Digests that 0.1.0 gave. If one changes, freezes lapse or cached replies are paid for again."""

import json

import pytest

from calibration.judges.actions import create_judge
from calibration.judges.asking import ask_judge
from calibration.judges.fingerprints import settle_fingerprint
from evaluation.pairwise.actions import plan_in_project
from llm.budget import Budget
from llm.cache import digest_of
from tests.support.builders import make_pool
from tests.support.side_by_side import load_kettles, prefers_red

OPTIONS = "temperature=1,seed=7,timeout=5"


def test_the_mocks_fingerprint(project):
    judge = create_judge(project=project, name="j", spec="mock", operator=True)
    assert settle_fingerprint(judge=judge).digest[:16] == "f25c1d11fa97f5da"


def test_a_models_fingerprint_cache_key_and_requests(project, endpoint):
    [pair] = make_pool(project, 1, 1)
    spec = f"openai=m,base_url={endpoint.url},{OPTIONS},max_document_chars=100"
    fingerprint = settle_fingerprint(judge=create_judge(project=project, name="j", spec=spec, operator=True))
    reply = ask_judge(fingerprint=fingerprint, pairs=[pair])[pair.pk]
    assert fingerprint.parts["endpoint"] == endpoint.url
    assert digest_of({**fingerprint.parts, "endpoint": ""})[:16] == "c2b00ed516028013"
    assert reply.key[:16] == "141e08f5923bb7f3"
    assert digest_of({"sent": json.dumps(endpoint.requests)})[:16] == "3ee6dff612c01e33"


def side_by_side(project, judge):
    load_kettles(project)
    return plan_in_project(
        project=project, twos=[("stale", "fresh")], judge=judge, operator=True, only=["q0"]
    )


@pytest.mark.parametrize(
    ("judge", "key"),
    [
        ("mock", "0239d71d371cb8db"),
        ("mock=margin=0.2", "7fcd6b7096ab8a79"),
        (f"openai=m,{OPTIONS},max_product_chars=50", "6e1ddca067e677fa"),
    ],
)
def test_a_side_by_side_cache_key(project, judge, key):
    assert min(side_by_side(project, judge).batch.questions)[:16] == key


def test_side_by_side_requests(project, endpoint):
    endpoint.reply = prefers_red
    side_by_side(project, f"openai=m,base_url={endpoint.url},{OPTIONS}").carry_out(Budget())
    assert digest_of({"sent": sorted(map(json.dumps, endpoint.requests))})[:16] == "2d344353dcd5532b"
