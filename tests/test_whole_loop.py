"""The main job from the command line, with two simulated raters who label through the API."""

import csv
import json
from collections import Counter

import pytrec_eval
import requests

from labelling.projects.models import Project
from tests.support.calibrating import seed_draws
from tests.support.generated import generate
from tests.support.reference import read_grades
from tests.support.stand_in import model_grades


def play(url, token, grades):
    """An API client that takes what the queue gives it, and answers as its rater would."""
    api, headers = f"{url}/api/projects/shop", {"Authorization": f"Token {token}"}
    while (reply := requests.post(f"{api}/next/", headers=headers)).status_code == 200:
        given = reply.json()
        label = {"pair": given["pair"], "grade": grades[given["query"]["id"], given["document"]["id"]]}
        requests.post(f"{api}/labels/", json=label, headers=headers).raise_for_status()
    assert reply.status_code == 204


def test_pool_label_calibrate_freeze_judge_export(qrelgate, stand_in, live_server, tmp_path):
    data = generate(queries=30, depth=10)
    folder = data.write(tmp_path / "files")
    qrelgate("create", "shop")
    qrelgate("load", "shop", "queries", folder / "queries.tsv")
    qrelgate("load", "shop", "documents", folder / "documents.tsv")
    qrelgate("load", "shop", "runs", folder / "old.run", folder / "new.run")
    assert "300 pairs" in qrelgate("pool", "shop", "--depth", 10).stdout
    seed_draws(Project.objects.get())
    qrelgate("judge", "shop", "strong", stand_in.spec("good"))
    qrelgate("judge", "shop", "weak", stand_in.spec("poor"))
    people = {qrelgate("token", "shop", name).stdout.strip(): grades for name, grades in data.raters.items()}

    def verdicts_of(judge):
        verdicts = []
        while verdicts[-1:] in ([], ["more_labels"]) and len(verdicts) < 10:
            for token, grades in people.items():
                play(live_server.url, token, grades)
            verdicts.append(
                json.loads(qrelgate("calibrate", "shop", judge, "--json", status=None).stdout)["verdict"]
            )
        return verdicts

    assert "isn't frozen" in qrelgate("label", "shop", "strong", status=1).stderr
    assert stand_in.calls["requests"] == 0
    strong = verdicts_of("strong")
    assert (strong[0], strong[-1]) == ("more_labels", "pass")
    assert verdicts_of("weak")[-1] == "fail"
    assert "its kappa with the people is" in qrelgate("label", "shop", "weak", status=1).stderr

    qrelgate("label", "shop", "strong")
    qrelgate("export", "shop", "-o", tmp_path / "shop.qrels")
    qrelgate("export", "shop", "--format", "csv", "-o", tmp_path / "shop.csv")
    qrelgate("export", "shop", "--source", "judge", "-o", tmp_path / "judge.qrels")

    with (tmp_path / "shop.qrels").open() as file:
        assert sum(map(len, pytrec_eval.parse_qrel(file).values())) == 300
    with (tmp_path / "shop.csv").open(encoding="utf-8-sig") as file:
        sources = Counter(row["source"] for row in csv.DictReader(file))
    assert sources["people"] in range(50, 201, 25) and sources.total() == 300
    assert read_grades(tmp_path / "judge.qrels") == model_grades("good", data)

    qrelgate("certificate", "shop", "strong", "-o", tmp_path / "certificate.json")
    qrelgate("verify", tmp_path / "certificate.json", tmp_path / "shop.qrels")
