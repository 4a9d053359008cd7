import json
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from labelling.annotating.models import Label
from labelling.queue.actions import queue_pool
from tests.support.annotating import PAGE, stored
from tests.support.builders import make_pool
from tests.support.servers import free_port, is_listening, wait_for

ENTER, BACKSPACE = "\ue007", "\ue003"


class Firefox:
    """Drives one tab over WebDriver BiDi. Playwright sends commands that Debian's Firefox doesn't know."""

    def __init__(self, socket):
        self.socket = socket
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(timeout=60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def read(self, expression):
        target = {"context": self.tab}
        result = self.call("script.evaluate", expression=expression, target=target, awaitPromise=False)
        return result["result"].get("value")

    def type(self, keys):
        strokes = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self.call("input.performActions", context=self.tab, actions=[keyboard])

    def on_screen(self):
        return int(wait_for(lambda: self.read("document.getElementById('document').dataset.pair")))


@pytest.fixture
def firefox(tmp_path, quiet_server):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is missing: put it on PATH")
    port = free_port()
    command = [program, "--headless", "--profile", tmp_path, f"--remote-debugging-port={port}", "about:blank"]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: is_listening(port))
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_keys_a_comment_undo_and_a_reload_on_a_small_screen(firefox, live_server, client, project, annotator):
    make_pool(project)
    queue_pool(project=project, overlap=1)
    client.force_login(annotator.user)
    session = {"type": "string", "value": client.cookies["sessionid"].value}
    firefox.call("storage.setCookie", cookie={"name": "sessionid", "value": session, "domain": "localhost"})
    firefox.call("browsingContext.setViewport", context=firefox.tab, viewport={"width": 375, "height": 553})
    firefox.open(live_server.url + PAGE)
    shown = []
    for keys in ("1", f"ctypoo{ENTER}{BACKSPACE}{ENTER}2", "3u"):
        shown.append(firefox.on_screen())
        firefox.type(keys)
    assert firefox.read("document.getElementById('document').offsetHeight") >= 180
    assert firefox.read("document.documentElement.scrollHeight") == 553
    firefox.open(live_server.url + PAGE)
    firefox.on_screen()
    wait_for(lambda: firefox.read("document.getElementById('unsent').textContent") == "All saved")
    assert stored() == {shown[0]: 1, shown[1]: 2}
    assert Label.objects.get(pair=shown[1]).comment == "typo"
    assert Label.objects.get(pair=shown[2]).ending == "undone"
