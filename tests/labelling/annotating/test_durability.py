import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from urllib.request import Request, urlopen

from labelling.accounts.tokens import issue_token
from labelling.annotating.models import Label
from labelling.queue.actions import queue_pool
from tests.support.builders import make_pool, make_project
from tests.support.servers import wait_for


def test_every_acknowledged_label_survives_kill_9(twin, serve):
    project = make_project()
    make_pool(project, queries=200, depth=10)
    queue_pool(project=project, overlap=3)
    server, acknowledged = serve(twin, start_new_session=True), []

    def annotate(name, token):
        def post(route, **body):
            headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
            request = Request(f"{server.url}/api/projects/shop/{route}/", json.dumps(body).encode(), headers)
            with urlopen(request) as reply:
                return json.load(reply)

        with suppress(OSError, HTTPException):
            while True:
                pair = post("next")["pair"]
                post("labels", pair=pair, grade=pair % 4)
                acknowledged.append((name, pair, pair % 4))

    with ThreadPoolExecutor(3) as threads:
        for name in ("ana", "bo", "cy"):
            threads.submit(annotate, name, issue_token(project=project, name=name, role="annotator"))
        try:
            wait_for(lambda: len(acknowledged) > 40)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
    assert set(acknowledged) <= set(Label.objects.values_list("member__name", "pair", "grade"))
