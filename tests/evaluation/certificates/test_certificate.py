import gzip
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile
from django.db import connections
from django.urls import reverse

from calibration.gate.freezes import record_check, suspend_freeze
from calibration.gate.sampling import unseal_sample
from tests.support.browser import assert_accessible
from tests.support.builders import api_client, make_member, make_project
from tests.support.certificates import certify


@pytest.fixture
def freeze(project):
    return certify(project)


@pytest.fixture
def written(freeze, qrelgate, tmp_path):
    def write(name="certificate.json"):
        qrelgate("certificate", "shop", "strong", "-o", tmp_path / name)
        return tmp_path / name

    return write


def test_it_holds_the_proof_and_what_was_checked_since(freeze, qrelgate):
    record_check(
        freeze=freeze, kind="probe", passed=None, summary="Padding raised 2%.", details={"rate": 0.02}
    )
    found = json.loads(qrelgate("certificate", "shop", "strong").stdout)
    assert found["fingerprint"]["digest"] == freeze.fingerprint.digest
    assert [(a["judge"], a["verdict"]) for a in found["attempts"]] == [
        ("weak v1", "fail"),
        ("strong v1", "pass"),
    ]
    assert (found["attempt"], found["sample"]["pool_size"], len(found["agreements"])) == (2, 600, 3)
    low, high = found["intervals"]["kappa_judge"]
    assert low < found["looks"][-1]["decision"]["kappa_judge"] < high
    assert [(check["kind"], check["details"]) for check in found["checks"]] == [("probe", {"rate": 0.02})]


def test_it_names_the_samples_pairs_only_once_they_are_unsealed(project, written):
    assert not re.search(r"\bd\d+-\d+\b", written().read_text())
    unseal_sample(project=project)
    assert re.fullmatch(
        r"d\d+-\d+", json.loads(written().read_text())["looks"][-1]["evidence"][0]["document"]
    )


def test_only_a_freeze_has_one(freeze, qrelgate):
    assert "never frozen" in qrelgate("certificate", "shop", "weak", status=1).stderr
    assert "no freeze 0" in qrelgate("certificate", "shop", "strong", "--freeze", 0, status=2).stderr


def test_verify_knows_the_exported_file_without_django(written, qrelgate, installation, tmp_path):
    qrels, early = tmp_path / "shop.qrels", written("early.json")
    qrelgate("label", "shop", "strong")
    qrelgate("export", "shop", "--source", "judge", "-o", qrels)
    command = [sys.executable, "-X", "importtime", *installation.command("verify", written(), qrels)[1:]]
    done = subprocess.run(command, env=installation.env, capture_output=True, text=True, check=True)
    assert "this freeze gave 600 of its 600 grades" in done.stdout
    assert " django" not in done.stderr
    qrelgate("export", "shop", "--source", "judge", "-o", packed := tmp_path / "shop.qrels.gz")
    assert gzip.decompress(packed.read_bytes()) == qrels.read_bytes()
    qrelgate("verify", written(), packed)
    (windows := tmp_path / "windows.qrels").write_text(qrels.read_text(), "utf-8-sig", newline="\r\n")
    qrelgate("verify", written(), windows)
    assert "exported after" in qrelgate("verify", early, qrels, status=1).stdout
    qrels.write_text(qrels.read_text().replace(" 0\n", " 3\n", 1))
    assert (
        "shop.qrels is not a file that was exported" in qrelgate("verify", written(), qrels, status=1).stdout
    )


def test_verify_finds_what_was_altered(written, qrelgate):
    path = written()
    original = path.read_text()
    assert json.loads(qrelgate("verify", path, "--json").stdout)["verified"]
    alterations = [
        (1, "differs from the certificate", lambda c: c["looks"][-1]["evidence"][0].update(judge=None)),
        (1, "in kappa_judge", lambda c: c["looks"][-1]["decision"].update(kappa_judge=0.99)),
        (1, "as attempt 1", lambda c: c.update(attempt=1)),
        (1, "not that of its parts", lambda c: c["fingerprint"]["parts"].update(prompt="Be kind.")),
        (1, "scale is not", lambda c: c["grade_names"].append("Superb")),
        (1, "do not follow", lambda c: c["agreements"][0].update(kappa=0.99)),
        (1, "asks for more labels", lambda c: c["looks"][-1]["evidence"].clear()),
        (2, "never looser", lambda c: c["thresholds"].update(margin=0.5)),
        (2, "off the scale", lambda c: c["looks"][-1]["evidence"][0].update(judge=9)),
        (2, "at looks.0.index", lambda c: c["looks"][0].update(index=10**30)),
        (2, "at looks", lambda c: c["looks"].clear()),
    ]
    for status, words, alter in alterations:
        altered = json.loads(original)
        alter(altered)
        path.write_text(json.dumps(altered))
        assert words in qrelgate("verify", path, status=status).output


def test_verify_recomputes_a_check_on_a_grown_pool(freeze, written, qrelgate):
    evidence = freeze.calibration.looks.last().evidence
    check = record_check(
        freeze=freeze, kind="growth", passed=True, summary="", details={"evidence": evidence}
    )
    assert f"{len(evidence)} new pairs passes" in qrelgate("verify", written()).stdout
    check.details = {"evidence": [row | {"judge": 0} for row in evidence]}
    check.save()
    assert "fails, which the certificate denies" in qrelgate("verify", written(), status=1).stdout


def test_a_suspension_is_on_it(freeze, written, qrelgate):
    suspend_freeze(freeze=freeze, reason="The model's name changed.")
    assert "The model's name changed." in qrelgate("verify", written(), status=1).stdout
    assert "Suspended on" in written("certificate.html").read_text()


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b"\0\xff", b"[" * 100_000, b"<!doctype html>", b'"\\ud800"']
)
def test_any_other_file_is_bad_input(qrelgate, tmp_path, content):
    (tmp_path / "other.json").write_bytes(content)
    assert qrelgate("verify", tmp_path / "other.json", status=2).stderr.startswith("other.json")


def test_the_api_gives_it_to_the_projects_leads_alone(freeze, lead):
    api, url = api_client(lead), f"/api/projects/shop/certificates/{freeze.number}/"
    assert [entry["judge"] for entry in api.get("/api/projects/shop/certificates/").json()["results"]] == [
        "strong"
    ]
    assert api.get(url).json()["freeze"] == freeze.number
    assert b"Certificate of strong v1" in api.get(f"{url}html/", headers={"Accept": "text/html"}).content
    assert api_client(make_member(lead.project, "cy")).get(url).status_code == 403
    other = api_client(make_member(make_project("other"), "olga", "lead"))
    assert other.get(url.replace("shop", "other")).status_code == 404


def test_the_page_and_the_api_check_a_file_against_it(freeze, lead, lead_client, qrelgate, tmp_path):
    qrelgate("export", "shop", "-o", tmp_path / "shop.qrels")
    exported, api = (tmp_path / "shop.qrels").read_bytes(), api_client(lead)
    page, route = (reverse(name, args=["shop", freeze.number]) for name in ("certificate", "api-verify"))

    for content, holds, sentence in [(exported, True, "was exported"), (exported + b"\n", False, "is not a")]:
        found = api.post(route, {"file": ContentFile(content, "<b>.qrels")}, format="multipart").json()
        assert (found["verified"], found["claims"][-1]["holds"]) == (holds, holds)
        shown = lead_client.post(page, {"file": ContentFile(content, "<b>.qrels")}).text
        assert f"&lt;b&gt;.qrels {sentence}" in shown and ("Not verified" in shown) != holds
    assert api.post(route).json()["verified"]
    assert "file is empty" in lead_client.post(page, {"file": ContentFile(b"", "empty.qrels")}).text


def test_the_trec_zip_is_verified_as_it_was_exported(freeze, written, lead_client, qrelgate, tmp_path):
    path = tmp_path / "shop.zip"
    qrelgate("export", "shop", "-o", path)
    assert "shop.zip was exported" in qrelgate("verify", written(), path).stdout
    page = reverse("certificate", args=["shop", freeze.number])
    shown = lead_client.post(page, {"file": ContentFile(path.read_bytes(), "shop.zip")}).text
    assert "shop.zip was exported" in shown


def test_the_page_and_its_self_contained_file(lead, open_page, tmp_path):
    # Playwright holds this thread's event loop, and asking a judge needs one.
    with ThreadPoolExecutor(1) as thread:
        freeze = thread.submit(certify, lead.project).result()
        thread.submit(connections.close_all)
    page = open_page(lead.user, viewport={"width": 380, "height": 800})
    page.goto(reverse("certificate", args=["shop", freeze.number]))
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    with page.expect_download() as download:
        page.get_by_role("link", name="Download HTML").click()
    download.value.save_as(tmp_path / "certificate.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "certificate.html").as_uri())
    assert requests == [page.url]
    assert page.get_by_role("rowheader", name="<b>bo</b> and ana").is_visible()
    assert page.locator(".card").first.evaluate("card => getComputedStyle(card).borderTopStyle") == "solid"
