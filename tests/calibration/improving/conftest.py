import pytest

from labelling.pool.models import Pair, Part
from tests.support.builders import make_labels, make_pool
from tests.support.calibrating import TEAM, recorded_judge, true_grade


@pytest.fixture
def practice(project):
    """The 120 practice pairs of a pool of 600, with one label each."""
    chosen = sorted(make_pool(project, queries=60, depth=10), key=lambda pair: -pair.draw)[:120]
    Pair.objects.filter(pk__in=[pair.pk for pair in chosen]).update(part=Part.PRACTICE)
    make_labels(project.members.create(name="ana"), {pair: TEAM["ana"](pair) for pair in chosen})
    return chosen


@pytest.fixture
def lenient(project, practice):
    return recorded_judge(project, "lenient", lambda pair: min(true_grade(pair) + 1, 3))
