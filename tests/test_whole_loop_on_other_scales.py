"""The main job, from files to a verdict on two systems, on three grades and on five."""

import json

import pytest
import pytrec_eval
from pytest import approx

from calibration.judges.selectors import get_judge
from labelling.projects.selectors import get_project
from tests.support.calibrating import calibrate_fully, people_of, seed_draws
from tests.support.generated import generate


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("gains", [(0, 1, 4), (0, 1, 1, 5, 9)])
def test_the_whole_loop(qrelgate, stand_in, tmp_path, gains):
    data = generate(queries=40, depth=10, grades=len(gains))
    folder = data.write(tmp_path / "data")
    grades = [{"name": f"Level {grade}", "gain": gain} for grade, gain in enumerate(gains)]
    (folder / "rubric.json").write_text(json.dumps({"grades": grades}))
    qrelgate("create", "shop", "--rubric", folder / "rubric.json")
    qrelgate("load", "shop", "queries", folder / "queries.tsv")
    qrelgate("load", "shop", "documents", folder / "documents.tsv")
    qrelgate("load", "shop", "runs", folder / "old.run", folder / "new.run")
    qrelgate("pool", "shop", "--depth", "10")
    seed_draws(project := get_project("shop"))

    qrelgate("judge", "shop", "strong", stand_in.spec("good"))
    calibrate_fully(get_judge(project, "strong"), people_of(data))
    qrelgate("label", "shop", "strong")
    qrelgate("export", "shop", "-o", folder / "shop.qrels")
    qrelgate("certificate", "shop", "strong", "-o", folder / "certificate.json")
    qrelgate("verify", folder / "certificate.json", folder / "shop.qrels")

    qrels = pytrec_eval.parse_qrel((folder / "shop.qrels").read_text().splitlines())
    given = [grade for found in qrels.values() for grade in found.values()]
    assert (len(given), set(given)) == (400, set(range(len(gains))))
    report = json.loads(qrelgate("evaluate", "--project", "shop", "old", "new", "--json").stdout)
    assert report["comparisons"][0]["outcome"] == "better"
    as_gains = {query: {d: gains[grade] for d, grade in found.items()} for query, found in qrels.items()}
    run = pytrec_eval.parse_run((folder / "new.run").read_text().splitlines())
    theirs = pytrec_eval.RelevanceEvaluator(as_gains, {"ndcg_cut_10"}).evaluate(run)
    expected = {query: scores["ndcg_cut_10"] for query, scores in theirs.items()}
    assert report["systems"]["new"]["per_query"]["nDCG@10"] == approx(expected)

    people = [folder / f"{name}.qrels" for name in data.raters]
    assert "pass" in qrelgate("agreement", *people, "--judge", folder / "shop.qrels").stdout
