from dataclasses import asdict

import pytest

from calibration.judges.actions import create_judge
from calibration.judges.fingerprints import settle_fingerprint
from core.errors import BadInput
from labelling.rubrics.selectors import text_of
from labelling.rubrics.text import SCALES, check_rubric, gains_of, starter_rubric
from tests.labelling.rubrics.test_rubric_editor import PAGE, opened_form, values_of
from tests.support.builders import api_client, make_labels, make_pool


def with_gains(*gains):
    return {"grades": [{"name": f"g{n}", "gain": gain} for n, gain in enumerate(gains)]}


def change_scale(client, form, scale):
    sent = form | {"new_scale": scale, "change_scale": "on"}
    return values_of(client.post(PAGE, sent, headers={"HX-Request": "true"}))


@pytest.mark.parametrize("count", range(2, 11))
def test_a_rubric_has_two_to_ten_grades(count):
    grades = check_rubric(with_gains(*[None] * count)).grades
    assert len(grades) == count and gains_of(grades) == ()


@pytest.mark.parametrize(
    ("gains", "cause"),
    [
        ([None] * 11, "2 to 10 grades, not 11"),
        ([0, "1"], "gain of grade 1 must be a number"),
        ([0, True], "gain of grade 1 must be a number"),
        ([-1, 1], "gain of grade 0 must be a number"),
        ([0, float("nan")], "gain of grade 1 must be a number"),
        ([0, None, 0.5], "Grade 2 has a gain of 0.5, less than the 1 of grade 1"),
        ([0, 0], "above 0"),
    ],
)
def test_a_bad_scale_is_refused(gains, cause):
    with pytest.raises(BadInput, match=cause):
        check_rubric(with_gains(*gains))


def test_the_starters():
    assert [len(starter_rubric(scale).grades) for scale in SCALES] == [4, 2, 3, 4, 6]
    assert gains_of(starter_rubric("esci").grades) == (0, 0.01, 0.1, 1)


def test_editing_a_gain_changes_no_version_or_judge(project, lead, lead_client, qrelgate, tmp_path):
    make_labels(lead, {make_pool(project)[0]: 1})
    judge = create_judge(project=project, name="words", spec="mock", operator=True)
    before = settle_fingerprint(judge=judge)
    lead_client.post(PAGE, opened_form(lead_client) | {"gain_1": "0.1", "gain_3": "7"})
    assert (project.rubric.version, project.rubric.gains) == (1, (0, 0.1, 2, 7))
    assert settle_fingerprint(judge=judge) == before

    (tmp_path / "rubric.toml").write_text(qrelgate("rubric", "shop").stdout, encoding="utf-8")
    assert "Nothing changed" in qrelgate("rubric", "shop", tmp_path / "rubric.toml").stdout
    api = api_client(lead)
    api.post("/api/projects/shop/rubrics/", api.get("/api/projects/shop/rubric/").json(), format="json")
    assert (project.rubric.version, project.rubric.gains) == (1, (0, 0.1, 2, 7))


def test_changing_the_scale_keeps_unsaved_text_and_saves_nothing(project, lead_client):
    form = opened_form(lead_client) | {"instructions": "Mine", "description_3": "Unsaved"}
    form = change_scale(lead_client, form, "binary")
    assert (form["scale_size"], form["name_0"], form["instructions"]) == (2, "Not relevant", "Mine")
    form = change_scale(lead_client, form, "5")
    assert (form["description_3"], form["name_4"]) == ("Unsaved", "")
    assert asdict(text_of(project.rubric)) == asdict(starter_rubric())
    lead_client.post(PAGE, form | {"name_2": "Good", "name_4": "Beyond"})
    assert project.rubric.grade_names == ["Not relevant", "Relevant", "Good", "Perfect", "Beyond"]
