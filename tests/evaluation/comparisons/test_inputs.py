import pytest
from django.utils import timezone

from calibration.pool_labelling.models import JudgeLabel
from evaluation.comparisons.inputs import inputs_of
from labelling.corpus.models import OutdatedText
from tests.support.builders import make_labels
from tests.support.exports import make_freeze
from tests.support.scored_project import truth, two_systems

WRITES = {
    "undo": lambda project, pair: pair.labels.update(ended_at=timezone.now()),
    "set aside": lambda project, pair: project.members.update(set_aside_at=timezone.now()),
    "failing": lambda project, pair: project.members.update(failing=True),
    "text": lambda project, pair: OutdatedText.objects.create(
        document=pair.document, since=0, until=1, for_people=True
    ),
    "gold": lambda project, pair: pair.gold.create(rubric=project.rubric, grade=1),
    "withheld": lambda project, pair: JudgeLabel.objects.filter(pair=pair).update(released=False),
    "withdrawn": lambda project, pair: project.freezes.update(permanently_discredited=True),
}


@pytest.mark.parametrize("write", WRITES)
def test_a_write_is_noticed_without_being_told(project, annotator, monkeypatch, write):
    grades = {pair: truth(pair) for pair in two_systems(project, queries=2)}
    make_labels(annotator, grades)
    make_freeze(project, grades)

    def records():
        for most in (0, 1000):
            monkeypatch.setattr("evaluation.comparisons.inputs.MOST_SUMMED", most)
            yield inputs_of(project)

    before = list(records())
    assert list(records()) == before
    WRITES[write](project, next(iter(grades)))
    assert all(now != then for now, then in zip(records(), before, strict=True))
