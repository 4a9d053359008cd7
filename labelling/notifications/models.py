from django.db import models

from core.encryption import EncryptedField
from labelling.projects.models import Project


class Event(models.TextChoices):
    WORK_WAITING = "work-waiting", "Work is waiting"
    VERDICT = "verdict", "A verdict is in"
    FREEZE_SUSPENDED = "freeze-suspended", "A freeze is suspended"
    SCORE_FELL = "score-fell", "A scheduled score fell"


class Channel(models.Model):
    """A place that the operator has notifications sent to, such as a Slack channel."""

    name = models.SlugField(max_length=100, unique=True, db_index=False)
    # An Apprise URL, which usually holds a password or a token.
    encrypted_address = EncryptedField()
    service = models.CharField(max_length=100)
    # With no project, it hears of them all.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="channels")
    events = models.JSONField(default=list)
    last_tried_at = models.DateTimeField(null=True)
    # Why the last try failed, if it did.
    problem = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def event_labels(self) -> list[str]:
        return [Event(event).label for event in self.events]

    @property
    def status(self) -> str:
        if self.last_tried_at is None:
            return "Nothing sent yet"
        when = f"{self.last_tried_at:%Y-%m-%d %H:%M} UTC"
        return f"Failed at {when}. {self.problem}" if self.problem else f"Sent at {when}"


class Notification(models.Model):
    """The record that something has been told, so that it isn't told again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="notifications", db_index=False)
    event = models.CharField(max_length=20, choices=Event)
    key = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "event", "key"], name="told_once")]
