"""A real cross-encoder as a judge. `make test-reranker` runs these, since they need the optional extra."""

import json
import shutil

import pytest

from calibration.improving.actions import improve_judge
from calibration.judges.actions import create_judge
from calibration.judges.asking import ask_judge, ask_questions
from calibration.judges.fingerprints import settle_fingerprint
from calibration.judges.prompt import Question
from calibration.judges.selectors import get_judge
from core.errors import BadInput, Refused
from labelling.corpus.models import Document
from labelling.pool.models import Part
from llm.cross_encoder import load_scorer, model_folder, weights_digest
from tests.support.builders import make_labels, make_pool

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY = "how long to boil an egg"
# In rising order of relevance. The model scores all but the last low.
TEXTS = ("Granite is an igneous rock.", "Hens lay an egg on most days.", "Boil an egg for seven minutes.")


def reranker(project, spec=MODEL):
    return create_judge(project=project, name="local", spec=f"reranker={spec}", operator=True)


@pytest.fixture
def copied(tmp_path):
    return shutil.copytree(model_folder(MODEL), tmp_path / "model")


def test_it_takes_its_grades_from_cut_points_and_has_its_weights_in_the_fingerprint(project):
    pairs = make_pool(project, queries=12, depth=3)
    project.pairs.update(part=Part.PRACTICE)
    project.queries.update(text=QUERY)
    for pair in pairs:
        pair.document.body = json.dumps({"text": TEXTS[pair.rank - 1]})
    Document.objects.bulk_update([pair.document for pair in pairs], ["body"])
    make_labels(project.members.create(name="ana"), {pair: (0, 2, 3)[pair.rank - 1] for pair in pairs})

    result = improve_judge(judge=reranker(project))
    assert result.before < 0.8 and result.after == 1 and result.candidates[0].cost_per_1000 == 0
    fingerprint = settle_fingerprint(judge=get_judge(project, "local"))
    replies = ask_judge(fingerprint=fingerprint, pairs=pairs[:3])
    assert [replies[pair.pk].grade for pair in pairs[:3]] == [0, 2, 3]
    assert fingerprint.parts["parameters"] == {"weights": weights_digest(model_folder(MODEL))}
    assert reranker(project) == fingerprint.judge


def test_a_text_that_is_too_long_is_cut_and_other_weights_are_refused(project, copied):
    judge = reranker(project, copied)
    fingerprint, long = settle_fingerprint(judge=judge), Question(QUERY, (("text", TEXTS[2] * 500),))
    assert ask_questions(fingerprint=fingerprint, questions=[long])[0].grade == 3

    weights = copied / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    load_scorer.cache_clear()
    with pytest.raises(Refused, match="weights have changed"):
        ask_questions(fingerprint=fingerprint, questions=[long], fresh=True)
    with pytest.raises(BadInput, match="another digest"):
        reranker(project, judge.spec.removeprefix("reranker="))
    assert reranker(project, copied).version == 2


def test_a_models_own_code_is_not_run(project, copied, tmp_path):
    (copied / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    config = json.loads((copied / "config.json").read_text())
    own = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    (copied / "config.json").write_text(json.dumps(config | {"model_type": "own", "auto_map": own}))
    with pytest.raises(BadInput, match="without code of its own"):
        reranker(project, copied)
    assert not (tmp_path / "ran").exists() and not project.judges.exists()
