"""The lab starts from the single labels that a team already has, without steering any sample."""

import pytest
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from calibration.lab.actions import queue_practice_set, take_labelled_pairs, try_judge
from calibration.lab.practice import KEPT_FOR_SAMPLES
from calibration.lab.tryouts import leanings_of, load_lab
from calibration.lab.versions import compare_versions
from labelling.corpus.models import Document
from labelling.pool.models import DRAWS, Part
from labelling.projects.models import Project
from tests.support.builders import make_labels, make_pool
from tests.support.calibrating import TEAM, recorded_judge, true_grade


def label_once(project, pairs):
    grades = {pair: TEAM["ana"](pair) for pair in pairs}
    make_labels(project.members.create(name="ana"), grades)
    return grades


def test_single_labels_outside_any_pool_give_a_kappa_leanings_and_disagreements(project, lead_client):
    pairs = make_pool(project, queries=30, depth=10)
    project.pairs.update(pooled_in=None)
    Project.objects.update(pool_size=0)
    grades = label_once(project, pairs)
    textless = max(pairs, key=lambda pair: pair.draw)
    Document.objects.filter(pk=textless.document_id).update(body=None)
    project.refresh_from_db()
    judge = recorded_judge(project, "j", lambda pair: min(true_grade(pair) + 1, 3))
    assert "200 pairs to grade" in lead_client.get(reverse("lab", args=["shop", "j"])).text

    assert try_judge(judge=judge) == try_judge(judge=judge) == 200
    lab = load_lab(judge)
    taken = [pair.case.pair for pair in lab.pairs]
    assert taken == sorted(pairs, key=lambda pair: -pair.draw)[1:201]
    assert {pair.part for pair in taken} == {Part.PRACTICE}
    (row,) = compare_versions(lab)
    people, judged = [grades[p] for p in taken], [min(true_grade(p) + 1, 3) for p in taken]
    assert (row.n, row.kappa_people) == (200, None)
    assert row.kappa_judge.value == pytest.approx(cohen_kappa_score(people, judged, weights="quadratic"))
    assert leanings_of(lab, lab.tryout()).overall.finding == "more lenient" and lab.tryout().disagreements()


def test_labelled_pool_pairs_are_taken_only_from_beyond_a_samples_reach(project):
    pairs = make_pool(project, queries=30, depth=10)
    label_once(project, pairs[::2])
    take_labelled_pairs(project=project)
    assert not project.pairs.filter(part=Part.PRACTICE).exists()

    Project.objects.update(pool_size=2 * KEPT_FOR_SAMPLES)
    take_labelled_pairs(project=project)
    far = {pair for pair in pairs[::2] if pair.draw >= DRAWS // 2}
    assert far and set(project.pairs.filter(part=Part.PRACTICE)) == far
    assert queue_practice_set(project=project) == len(far)
