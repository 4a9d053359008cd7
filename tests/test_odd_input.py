"""No request is a crash. FUZZ=N tries N times as much."""

import json
import os
import random
import re
from base64 import b64encode
from urllib.parse import urlencode

import pytest
import schemathesis
from django.core.files.base import ContentFile
from hypothesis import Phase, given, settings

from tests.support.builders import make_member
from tests.support.odd_input import LEFT_OUT, Forms, Sender, pinned, spoilt
from tests.support.routes import FROZEN, address, all_routes

EFFORT = int(os.environ.get("FUZZ", 1))
ODD = ["", "\0", "9" * 30, "9" * 5000, "-1", "nan", "²", "{0}%s'\"<\n" * 50]
ROUTES = [(route, method) for _, route, method in all_routes() if not LEFT_OUT.search(route)]


@pytest.fixture
def send(demo, db):
    user = make_member(demo, "visitor", "lead").user
    user.is_superuser = True
    user.save()
    return Sender(user)


def test_requests_made_from_the_apis_schema(demo, send):
    schema = send("get", "/api/schema/", headers={"Accept": "application/json"}).json()
    paths = {re.sub(r"<.*?>", "*", route): address(route, demo.slug) for route, _ in ROUTES}
    a, b, *_ = demo.runs.values_list("name", flat=True)
    real = {"a": a, "b": b, "systems": [a, b], "judge": FROZEN, "pair": demo.pairs.earliest("pk").pk}

    def attempt(operation, path, mode):
        @settings(max_examples=2 * EFFORT, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def send_case(case):
            body = case.body
            if isinstance(body, dict) and mode.is_positive:
                body = {name: real.get(name, value) for name, value in body.items()}
            query = urlencode(case.query or {}, doseq=True, errors="replace")
            content = json.dumps(pinned(path, body), default=str) if operation.body else ""
            send(operation.method.lower(), f"{path}?{query}", content, content_type="application/json")

        send_case()

    for found in schemathesis.openapi.from_dict(schema).get_all_operations():
        operation = found.ok()
        path = paths.get(re.sub(r"\{.*?\}", "*", operation.path))
        if path and (
            operation.body or {parameter.name for parameter in operation.query} - {"cursor", "page_size"}
        ):
            for mode in schemathesis.GenerationMode:
                attempt(operation, path, mode)
    assert send.sent > 100
    assert not send.crashes, "\n".join(send.crashes.values())


def test_the_pages_forms_with_a_field_spoilt(demo, send):
    forms, chance = {}, random.Random(1)
    for route, method in ROUTES:
        if method == "get" and not route.startswith("/api/"):
            page = send("get", path := address(route, demo.slug))
            for found in Forms(path, page.text).found if "html" in page["Content-Type"] else []:
                forms.setdefault((re.sub(r"\d+", "", found[1]), *found[2]), found)
    for method, path, fields in forms.values():
        tries = [] if LEFT_OUT.search(path) else list(spoilt(fields, ODD))
        for sent in chance.sample(tries, min(len(tries), 2 * EFFORT)):
            files = {
                name: ContentFile(b"query,count\ntent,3\n", "log.csv") for name in sent if sent[name] is None
            }
            send(method, path, pinned(path, sent | files))
    assert len(forms) > 30
    assert not send.crashes, "\n".join(send.crashes.values())


def test_numbers_and_names_that_stand_for_nothing(demo, send):
    for route, method in ROUTES:
        odd = re.sub(r"<str:\w+>", "%00", re.sub(r"<int:\w+>", "9" * 30, route))
        if odd != route:
            assert send(method, address(odd, demo.slug)).status_code < 500, route


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [("[" * 100_000, 400, "nested too deeply"), (" " * 3_000_000, 413, "at most 2,621,440 bytes")],
    ids=["deep", "large"],
)
def test_a_body_past_the_limits(demo, send, body, status, cause):
    reply = send("post", f"/api/projects/{demo.slug}/labels/", body, content_type="application/json")
    assert reply.status_code == status and cause in reply.json()["detail"]


@pytest.mark.parametrize(("rows", "position"), [("jobs", b"x"), ("labels", b"1.5"), ("documents", b"%00")])
def test_a_cursor_that_was_never_given(demo, send, rows, position):
    reply = send("get", f"/api/projects/{demo.slug}/{rows}/", {"cursor": b64encode(b"p=" + position)})
    assert (reply.status_code, reply.json()) == (404, {"detail": "Invalid cursor"})
