"""What other tests take for granted about the stand-in model and the generated data."""

import pytest

from calibration.judges.actions import create_judge
from tests.support.calibrating import calibrate_fully, load_generated, people_of
from tests.support.generated import generate
from tests.support.judging import frozen_judge


def test_the_seed_decides_the_data():
    assert generate(seed=1) == generate(seed=1) != generate(seed=2)


@pytest.mark.parametrize("grades", [2, 4, 6])
def test_on_every_scale_the_good_model_passes_and_the_poor_one_fails(db, stand_in, tmp_path, grades):
    data = generate(grades=grades)
    project = load_generated(data, tmp_path)
    for model, verdict in [("good", "pass"), ("poor", "fail")]:
        judge = create_judge(project=project, name=model, spec=stand_in.spec(model), operator=True)
        outcome = calibrate_fully(judge, people_of(data))
        assert outcome.verdict == verdict, outcome.sentence


def test_an_endpoint_out_of_quota_stops_a_job(db, stand_in, tmp_path, qrelgate):
    frozen_judge(load_generated(generate(queries=3), tmp_path), stand_in.spec(), canaries=10)
    stand_in.out_of_quota = True
    assert "out of quota" in qrelgate("label", "shop", "strong", status=3).stderr
