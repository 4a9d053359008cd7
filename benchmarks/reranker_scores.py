"""Scores the twice-labelled DL19 pairs with a reranker, once, and keeps the scores under build/."""

import json
from pathlib import Path

from llm.cross_encoder import load_scorer, model_folder, weights_digest
from tests.support.reference import DATA, read_grades

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
DL19 = DATA / "dl19"
SCORES = Path(__file__).parents[1] / "build" / "reranker-scores.jsonl"


def texts(name: str) -> dict[str, str]:
    lines = (DL19 / name).read_text("utf-8").rstrip("\n").split("\n")
    return dict(line.split("\t", 1) for line in lines)


def reranker_scores() -> dict[tuple[str, str], float]:
    """Returns each pair's score, by the ids of its query and document."""
    SCORES.parent.mkdir(exist_ok=True)
    SCORES.touch()
    scores = {(query, key): score for query, key, score in map(json.loads, SCORES.read_text().splitlines())}
    if missing := [pair for pair in read_grades(DL19 / "twice/first.qrels") if pair not in scores]:
        folder, queries, passages = model_folder(MODEL), texts("queries.tsv"), texts("passages.tsv")
        score = load_scorer(folder, weights_digest(folder))
        with SCORES.open("a", buffering=1) as file:
            for query, key in missing:
                scores[query, key] = score(queries[query], passages[key])
                print(json.dumps([query, key, scores[query, key]]), file=file)
    return scores


if __name__ == "__main__":
    print(f"{len(reranker_scores()):,} scores are in {SCORES}.")
