"""Whatever a lead does, in any order, a judge's grade reaches the qrels only under a freeze it earned."""

from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from calibration.gate.actions import run_calibration
from calibration.gate.freezes import bring_back, set_aside, suspend_freeze
from calibration.gate.models import Freeze
from calibration.gate.sampling import unseal_sample
from calibration.judges.selectors import get_judge
from calibration.pool_labelling.actions import start_labelling
from calibration.pool_labelling.models import JudgeLabel
from core.errors import Refused
from evaluation.qrels.selectors import project_qrels
from jobs.runner import run_job
from labelling.annotating.actions import submit_label
from labelling.pool.models import Part
from tests.support.builders import make_pool
from tests.support.calibrating import TEAM, calibrate_fully, guessing, recorded_judge, simulated

GRADERS = {
    "right": simulated("right", slips=0),
    "nearly": simulated("nearly", slips=0.05),
    "wrong": guessing("wrong"),
}
people = st.sampled_from(sorted(TEAM))


class Lead(RuleBasedStateMachine):
    def __init__(self, project):
        super().__init__()
        self.project, self.start = project, transaction.savepoint()
        project.refresh_from_db()
        # What each freeze was given for, as this test saw it, apart from the product's own fingerprint.
        self.licences = {}
        self.fallen = set()
        self.grader = "right"
        recorded_judge(project, "judge", GRADERS[self.grader])

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    @property
    def judge(self):
        return get_judge(self.project, "judge")

    @property
    def today(self):
        return self.grader, self.project.rubric.version, bool(self.project.shown_fields)

    def note_new_freezes(self):
        for freeze in Freeze.objects.exclude(pk__in=self.licences):
            self.licences[freeze.pk] = self.today

    @initialize(frozen=st.booleans())
    def begin(self, frozen):
        if frozen:
            self.calibrate_with_people()

    @rule(grader=st.sampled_from(sorted(GRADERS)))
    def edit_the_judge(self, grader):
        self.grader = grader
        recorded_judge(self.project, "judge", GRADERS[grader])

    @rule()
    def edit_the_rubric(self):
        old = self.project.rubric
        self.project.rubrics.create(version=old.version + 1, grades=old.grades, relevant_from=2)

    @rule()
    def change_the_shown_fields(self):
        self.project.shown_fields = [] if self.project.shown_fields else [{"name": "title", "kind": "title"}]
        self.project.save()

    @rule(name=people, grade=st.integers(0, 3))
    def change_a_label(self, name, grade):
        if pair := self.project.pairs.filter(part=Part.SEALED).first():
            submit_label(member=self.project.members.get(name=name), pair=pair, grade=grade)

    @rule()
    def calibrate(self):
        run_calibration(judge=self.judge)
        self.note_new_freezes()

    @rule()
    def calibrate_with_people(self):
        calibrate_fully(self.judge, TEAM)
        self.note_new_freezes()

    @rule(name=people)
    def set_aside_and_bring_back(self, name):
        member = self.project.members.get(name=name)
        set_aside(member=member)
        bring_back(member=member)
        self.fallen |= set(self.licences)

    @rule()
    def suspend(self):
        for freeze in Freeze.objects.all():
            suspend_freeze(freeze=freeze, reason="Its answers changed.")

    @rule()
    def unseal(self):
        unseal_sample(project=self.project)

    @rule()
    def label_the_pool(self):
        before = set(JudgeLabel.objects.values_list("pk", flat=True))
        with suppress(Refused):
            run_job(start_labelling(judge=self.judge, background=False))
        for freeze in Freeze.objects.filter(labels__in=JudgeLabel.objects.exclude(pk__in=before)).distinct():
            assert freeze.suspended_at is None
            assert self.licences[freeze.pk] == self.today

    @invariant()
    def every_judged_grade_has_a_freeze_that_earned_it(self):
        judged = project_qrels(self.project, source="judge")
        pairs = self.project.pairs.select_related("document").in_bulk() if len(judged) else {}
        for freeze in Freeze.objects.filter(pk__in=judged["freeze"].unique()):
            grader = self.licences[freeze.pk][0]
            assert grader != "wrong" and freeze.pk not in self.fallen
            assert freeze.calibration.looks.last().decision["verdict"] == "pass"
            own = judged.filter(freeze=freeze.pk).select("pair", "grade").rows()
            assert all(GRADERS[grader](pairs[pair]) == grade for pair, grade in own)
        assert judged["freeze"].null_count() == 0
        self.project.judged_seen += len(judged)


@pytest.mark.django_db
def test_no_judged_grade_without_a_valid_freeze(project):
    make_pool(project, queries=22, depth=10)
    for name in TEAM:
        project.members.create(name=name)
    project.judged_seen = 0

    run_state_machine_as_test(
        lambda: Lead(project), settings=settings(max_examples=14, stateful_step_count=14)
    )

    assert project.judged_seen > 0
