import re
import shutil
import subprocess

import pytest

from labelling.queue.actions import queue_pool
from labelling.team.actions import invite
from tests.support.annotating import press, saved, start_labelling, stored
from tests.support.builders import make_pool
from tests.support.servers import CHECKOUT, free_port, is_listening, wait_for


@pytest.fixture
def https_url(twin, serve, tmp_path):
    """Serves the test's database behind nginx, set up as the deployment guide says."""
    if not shutil.which("nginx"):
        pytest.skip("nginx is missing: put it on PATH")
    port = free_port()
    twin.env["QRELGATE_URL"] = url = f"https://localhost:{port}"
    server = serve(twin, "--no-worker")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -out site.pem -keyout site.key"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", (CHECKOUT / "docs/deployment.md").read_text(), re.S)[1]
    site = re.sub(r"/etc/\S+\.(pem|key)", r"site.\1", site)
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{server.port}")
    temporary = "".join(
        f"{use}_temp_path {use};" for use in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {temporary} {site} }}"
    )
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", tmp_path, "-c", tmp_path / "nginx.conf"]) as nginx:
        wait_for(lambda: is_listening(port))
        yield url
        nginx.kill()


def test_joining_and_labelling_behind_an_https_proxy(project, https_url, open_page):
    make_pool(project)
    queue_pool(project=project, overlap=1)
    page = open_page(ignore_https_errors=True)
    page.goto(https_url + invite(project=project, name="Seán O'Neil"))
    for name in ("password1", "password2"):
        page.fill(f"[name={name}]", "correct horse")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    start_labelling(page, f"{https_url}/projects/shop/label/")
    given = {press(page, "2"): 2, press(page, "0"): 0}
    saved(page)
    assert stored() == given
    assert {cookie["secure"] for cookie in page.context.cookies()} == {True}
