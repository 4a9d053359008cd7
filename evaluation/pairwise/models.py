from django.db import models
from django.urls import reverse

from evaluation.comparisons.models import Evaluation
from evaluation.numbering import Numbered
from labelling.projects.models import Project
from labelling.team.models import Member

CHOICES = ("left", "right", "tie")


class SideBySide(Numbered):
    """A judge's opinion on two systems' lists."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="side_by_sides")
    evaluation = models.ForeignKey(Evaluation, models.SET_NULL, null=True, related_name="side_by_sides")
    a = models.CharField(max_length=200)
    b = models.CharField(max_length=200)
    # The report's `pairwise` less its comparisons, and this comparison less its verdicts.
    judging = models.JSONField()
    figures = models.JSONField()
    asks_people = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("side-by-side-result", args=[self.project.slug, self.number])


class Matchup(models.Model):
    """One query's two lists. It keeps their text, so that people see what the judge saw."""

    side_by_side = models.ForeignKey(SideBySide, models.CASCADE, related_name="matchups")
    status = models.CharField(max_length=12)
    # a, b or tie, and blank where the judge gave no verdict.
    winner = models.CharField(max_length=3, blank=True)
    draw = models.IntegerField()
    verdict = models.JSONField()
    # The query, and the shown fields of each result of `a` and `b`. Null where the lists are equal.
    shown = models.JSONField(null=True)


class PairwiseReply(models.Model):
    """A judge's cached answer on two lists in one order."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairwise_replies", db_index=False)
    key = models.CharField(max_length=64)
    winner = models.CharField(max_length=3)
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_pairwise_reply_a_key")]


class Preference(models.Model):
    """Which of two lists a person found better. It is no label, and never enters the qrels."""

    matchup = models.ForeignKey(Matchup, models.CASCADE, related_name="preferences", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="preferences")
    winner = models.CharField(max_length=3)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["matchup", "member"], name="one_preference_a_matchup"),
            models.CheckConstraint(
                condition=models.Q(winner__in=["a", "b", "tie"]), name="preference_winner"
            ),
        ]
