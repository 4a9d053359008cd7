import csv
import hashlib
from urllib.parse import unquote

import ir_measures
import pytest
import pytrec_eval
from pytest import approx

from core.text_files import Source
from evaluation.scoring.metrics import parse_metric
from tests.evaluation.exports.test_export import exported
from tests.support.builders import make_labels
from tests.support.exports import make_pair
from tests.support.scoring import evaluate_json
from tests.support.trec_project import METRICS, QUERIES, load_and_export


def test_trec_eval_and_ir_measures_give_our_scores_on_ids_with_spaces(project, qrelgate, tmp_path):
    qrels, run = load_and_export(qrelgate, tmp_path)
    report = evaluate_json("--project", "shop", *(f"--metric={name}" for name in METRICS))
    ours = report["systems"]["new ranker"]
    with qrels.open() as labels, run.open() as results:
        oracle = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(labels), METRICS, relevance_level=2)
        theirs = oracle.evaluate(pytrec_eval.parse_run(results))
    for name in METRICS:
        expected = {unquote(query): scores[name] for query, scores in theirs.items()}
        assert ours["per_query"][parse_metric(name)[0].name] == approx(expected)
    read = ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run))
    assert (ir_measures.nDCG @ 10).calc_aggregate(*read) == approx(ours["mean"]["nDCG@10"])

    texts = dict(line.split("\t") for line in (qrels.parent / "queries.tsv").read_text().splitlines())
    assert set(texts) == set(theirs) and len(texts) == len(QUERIES)
    assert texts["red%20dress"] == "red dress"
    assert "-l 2 " in (qrels.parent / "README.txt").read_text()
    digests = {hashlib.sha256(path.read_bytes()).hexdigest() for path in (qrels, tmp_path / "shop.zip")}
    assert set(project.exports.values_list("digest", flat=True)) == digests
    assert Source(tmp_path / "shop.zip", any_zip=True).digests() <= digests
    assert "trec_zip" in qrelgate("export", "shop", status=2).stderr


@pytest.mark.parametrize("formula", ["=1+1", "\t=1+1", "+cmd|x", "@SUM(A1)"])
def test_no_cell_of_quepids_csv_starts_a_formula(project, annotator, formula):
    make_labels(annotator, {make_pair(project, "q", formula.strip(), formula): 1})
    _, row = csv.reader(exported(project, "quepid").decode().splitlines())
    assert row == [f" {formula.strip()}", f" {formula.strip()}", "1"]
