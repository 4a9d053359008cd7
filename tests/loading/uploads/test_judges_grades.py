import random

import polars as pl
import pytest

from loading.uploads.judges_grades import likeness_to_a_judge
from tests.support.builders import make_labels, make_pool, make_project
from tests.support.calibrating import keys_of
from tests.support.exports import make_freeze


def likeness(project, grades):
    rows = [("carol", *keys_of(pair), grade) for pair, grade in grades.items()]
    return likeness_to_a_judge(
        project, pl.DataFrame(rows, ["rater", "query", "document", "grade"], orient="row")
    )


@pytest.fixture
def judged(project):
    """Nine pairs in ten are irrelevant."""
    grades = {pair: 0 if n % 10 else 1 + n % 3 for n, pair in enumerate(make_pool(project, 60, 10))}
    make_freeze(project, grades)
    return grades


def test_a_copy_is_known_though_it_is_trimmed_corrected_or_in_another_project(project, judged, lead):
    relevant = {pair: grade for pair, grade in judged.items() if grade}
    assert "the judge strong v1" in likeness(project, dict(list(relevant.items())[:25]))
    assert "on 58 of 60 pairs" in likeness(project, judged | dict.fromkeys(list(relevant)[:2], 0))
    elsewhere = likeness(make_project("other"), judged)
    assert "another project's judge" in elsewhere and "strong" not in elsewhere

    peoples = dict.fromkeys(list(relevant)[:30], 0)
    make_labels(lead, peoples)
    assert "on 30 of 30 pairs" in likeness(project, judged | peoples)


def test_a_person_who_agrees_on_all_that_is_irrelevant_and_most_else_is_not_doubted(project, judged):
    chance = random.Random(1)
    careful = {pair: grade - (grade > 0 and chance.random() < 0.2) for pair, grade in judged.items()}
    assert sum(careful[pair] == judged[pair] for pair in judged) > 0.97 * len(judged)
    assert not likeness(project, careful)
    assert not likeness(project, {pair: 0 for pair, grade in judged.items() if not grade})
