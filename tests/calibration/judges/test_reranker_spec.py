"""What holds for a reranker without the optional extra. tests/reranker has the real model."""

import pytest

from calibration.judges.actions import create_judge
from calibration.judges.backends.kinds import parse_judge_spec
from calibration.judges.backends.reranker import DEFAULT_RERANKER, plain_grade
from core.errors import BadInput, Refused


def test_only_the_operator_names_a_model(project, monkeypatch):
    with pytest.raises(Refused, match="Only the operator"):
        create_judge(project=project, name="r", spec="reranker=some/model", operator=False)
    monkeypatch.setattr("llm.cross_encoder.find_spec", lambda name: None)
    with pytest.raises(Refused, match="optional extra"):
        create_judge(project=project, name="r", spec="reranker=some/model", operator=True)


def test_the_spec_has_a_default_model_and_no_option_that_would_run_code():
    assert parse_judge_spec("reranker").target == DEFAULT_RERANKER
    with pytest.raises(BadInput, match="no option trust_remote_code"):
        parse_judge_spec("reranker=some/model,trust_remote_code=true")


def test_any_score_has_a_grade_on_the_scale():
    assert [plain_grade(score, 4) for score in (-1e6, -0.5, 0.5, 1e6)] == [0, 1, 2, 3]
