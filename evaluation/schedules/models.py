import datetime as dt

from django.db import models

from evaluation.comparisons.models import Evaluation
from jobs.models import Job
from labelling.corpus.models import Run
from labelling.projects.models import Project
from loading.engines.models import Engine
from loading.named_sets.models import NamedQuerySet

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EVERY = {"day": "Every day", **{day: f"Every {day.capitalize()}" for day in WEEKDAYS}}


class Schedule(models.Model):
    """Fetches a system's results at set times, has their holes labelled, and evaluates them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules", db_index=False)
    # Also the name of the system whose runs it stores.
    name = models.SlugField(max_length=60, db_index=False)
    engine = models.ForeignKey(Engine, models.CASCADE, related_name="schedules")
    every = models.CharField(max_length=9, choices=EVERY)
    # In UTC.
    at = models.TimeField()
    depth = models.PositiveIntegerField()
    metric = models.CharField(max_length=120)
    query_set = models.ForeignKey(NamedQuerySet, models.RESTRICT, null=True, related_name="schedules")
    # The judge's budget for each time, as `Budget` takes it.
    limits = models.JSONField()
    # Null while it is paused.
    next_due = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_schedule_a_name")]
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def when(self) -> str:
        return f"{EVERY[self.every]} at {self.at:%H:%M} UTC"

    def due_after(self, moment: dt.datetime) -> dt.datetime:
        today = dt.datetime.combine(moment.astimezone(dt.UTC).date(), self.at, dt.UTC)
        times = (today + dt.timedelta(days=days) for days in range(8))
        return next(due for due in times if due > moment and self.every in ("day", WEEKDAYS[due.weekday()]))


class ScheduledRun(models.Model):
    """One time that a schedule was due, and how far its job has come."""

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="times", db_index=False)
    due = models.DateTimeField()
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    fetch_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    labelling_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    evaluation = models.ForeignKey(Evaluation, models.SET_NULL, null=True, related_name="+")
    # False until it is known whether its score fell. Holes can leave that open for weeks.
    settled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["schedule", "due"], name="once_for_each_time_due")]
        ordering = ["-pk"]
