import json

import pytest
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from labelling.annotating.models import Label
from labelling.team import selectors as team
from labelling.team.selectors import team_quality
from tests.support.builders import make_labels, make_member, make_pool

GRADES = {"ana": [0, 0, 1, 1, 3, 3], "bo": [0, 1, 1, 3, 3, 1], "cy": [3, 3, 0, 3, 0, 0]}


def label(project, *names):
    pairs = make_pool(project, queries=1, depth=6)
    for name in names:
        make_labels(make_member(project, name), dict(zip(pairs, GRADES[name], strict=True)))
    return pairs


def test_two_annotators_get_the_usual_kappa_their_grades_and_their_pace(project, qrelgate):
    pairs = label(project, "ana", "bo")
    Label.objects.filter(member__name="ana").update(seconds=4)
    Label.objects.filter(member__name="ana", pair=pairs[0]).update(seconds=900)
    ana, bo = json.loads(qrelgate("team", "shop", "--json").stdout)["annotators"]
    assert ana["kappa"] == pytest.approx(
        cohen_kappa_score(GRADES["ana"], GRADES["bo"], labels=range(4), weights="quadratic")
    )
    assert (ana["grades"], ana["median_seconds"], bo["median_seconds"]) == ([2, 2, 0, 2], 4, None)


def test_someone_set_aside_is_still_measured_but_leaves_the_teams_figures(project, lead_client):
    label(project, "ana", "bo", "cy")
    careless, before = project.members.get(name="cy"), team_quality(project)
    assert f"/{careless.pk}/set-aside/" in lead_client.get("/projects/shop/team/").text
    lead_client.post(reverse("set-aside", args=["shop", careless.pk]))
    after = team_quality(project)
    assert before.ordinal_alpha < 0 < after.ordinal_alpha
    assert after.annotators[0].against_others.kappa == pytest.approx(0.4706, abs=1e-4)
    assert after.annotators[2].against_others.kappa < 0
    assert "Bring back" in lead_client.get("/projects/shop/team/").text


def test_with_no_overlap_the_page_says_so(project, lead_client, qrelgate):
    assert "Nobody has labelled yet" in lead_client.get("/projects/shop/team/").text
    label(project, "ana")
    assert "agreement can't be measured" in lead_client.get("/projects/shop/team/").text
    assert "2 2 0 2" in qrelgate("team", "shop").stdout


def test_one_grade_for_everything_is_undefined(project, lead, annotator, lead_client):
    pairs = make_pool(project)
    for member in (lead, annotator):
        make_labels(member, dict.fromkeys(pairs, 2))
    assert lead_client.get("/projects/shop/team/").text.count("undefined") == 4


def test_a_large_project_is_judged_on_everyones_recent_labels(
    project, lead, annotator, lead_client, monkeypatch
):
    monkeypatch.setattr(team, "READ_ALL_UP_TO", 200)
    monkeypatch.setattr(team, "RECENT_LABELS", 90)
    long_gone = project.members.create(name="early")
    pairs = make_pool(project, queries=team.READ_ALL_UP_TO // 200, depth=100)
    make_labels(long_gone, {pairs[0]: 1})
    for member in (lead, annotator):
        make_labels(member, {pair: pair.rank % 4 for pair in pairs})
    each = team.RECENT_LABELS // 3
    assert [row.labels for row in team_quality(project).annotators] == [each + 1, 1, each + 1]
    assert f"last {each:,} labels" in lead_client.get("/projects/shop/team/").text
