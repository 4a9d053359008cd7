"""Checks exports and metrics against the trec_eval program, ranx and BEIR's loader.

They are too heavy for the tests, so each gets an environment of its own. A difference raises an error.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from functools import partial
from pathlib import Path

from benchmarks.evaluation import ranx_python, trec_eval
from benchmarks.peers.tool import ENVIRONMENTS
from evaluation.scoring.metrics import parse_metric
from tests.support.trec_project import METRICS, load_and_export

RANX_METRICS = (
    *("ndcg@10", "ndcg_burges@10", "dcg@5", "map@10-l2", "mrr-l2", "precision@5-l2", "recall@10-l2"),
    *("f1@5-l2", "hit_rate@1-l2", "hits@5-l2", "r-precision-l2"),
)
RANX = """
import json, sys, ranx
qrels, run = ranx.Qrels.from_file(sys.argv[1], kind="trec"), ranx.Run.from_file(sys.argv[2], kind="trec")
print(json.dumps(ranx.evaluate(qrels, run, sys.argv[3:])))
"""
BEIR = """
import json, sys
from beir.datasets.data_loader import GenericDataLoader
print(json.dumps(GenericDataLoader(sys.argv[1]).load("test")[2]))
"""


def printed(*command, **options):
    done = subprocess.run(command, check=False, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def beir_python():
    own = ENVIRONMENTS / "beir"
    if not any(own.glob("lib/*/site-packages/beir")):
        venv.create(own, clear=True, with_pip=True)
        # Its loader needs only tqdm, and the rest would bring in torch.
        printed(own / "bin/pip", "install", "--quiet", "--no-deps", "beir", "tqdm")
    return own / "bin/python"


def check_scores(qrelgate, reader, theirs, *words, within):
    report = qrelgate("evaluate", "--project", "shop", "--json", *words, *(f"--metric={m}" for m in theirs))
    ours = json.loads(report)["systems"]["new ranker"]["mean"]
    for name, score in theirs.items():
        own = ours[parse_metric(name, judged_only="-J" in words)[0].name]
        assert abs(own - score) <= within, f"{reader} gives {name} {score}, and we {own}"
    print(f"| {reader} | {len(theirs)} metrics equal ours, to {within:g} |", flush=True)


def check_beir(qrelgate, folder):
    rows = [json.loads(line) for line in qrelgate("export", "shop", "--format", "jsonl").splitlines()]
    (folder / "qrels").mkdir()
    qrelgate("export", "shop", "--format", "beir", "-o", folder / "qrels/test.tsv")
    for name, key in {"corpus": "doc_id", "queries": "query_id"}.items():
        records = (json.dumps({"_id": row[key], "text": ""}) for row in rows)
        (folder / f"{name}.jsonl").write_text("\n".join(records))
    read = json.loads(printed(beir_python(), "-c", BEIR, folder))
    theirs = {(query, document, grade) for query in read for document, grade in read[query].items()}
    assert theirs == {(row["query_id"], row["doc_id"], row["grade"]) for row in rows}
    print(f"| BEIR's loader | All {len(rows)} grades, under their own ids |", flush=True)


def main():
    program = trec_eval() or sys.exit("Put trec_eval or micromamba on PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        own = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        qrelgate = partial(printed, sys.executable, "-m", "qrelgate", env=own | {"QRELGATE_HOME": scratch})
        qrelgate("create", "shop")
        files = load_and_export(qrelgate, folder)
        print("\n| Reader | Result |\n|---|---|")
        for words in ([], ["-J"]):
            table = printed(program, "-c", "-l", "2", *words, "-m", "all_trec", *files).splitlines()
            theirs = {name: float(score) for name, _, score in map(str.split, table) if name in METRICS}
            assert len(theirs) == len(METRICS)
            check_scores(qrelgate, " ".join(["trec_eval", *words]), theirs, *words, within=5.1e-5)
        check_beir(qrelgate, folder)
        theirs = json.loads(printed(ranx_python(), "-c", RANX, *files, *RANX_METRICS))
        check_scores(qrelgate, "ranx", theirs, within=1e-9)


if __name__ == "__main__":
    main()
