import re
from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from core.errors import BadInput
from core.fields import max_length_of
from labelling.access import make_lead
from labelling.actions.settings import checked_title
from labelling.models.project import Project
from labelling.rubric_text import RubricText, starter_rubric

SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
MAX_SLUG = max_length_of(Project, "slug")


def create_project(
    *, slug: str, title: str = "", rubric: RubricText | None = None, lead: User | None = None
) -> Project:
    if not SLUG.fullmatch(slug) or len(slug) > MAX_SLUG:
        raise BadInput(
            f"{slug!r} can't name a project: use up to {MAX_SLUG} letters (a to z), digits, - and _."
        )
    try:
        with transaction.atomic():
            project = Project.objects.create(slug=slug, title=checked_title(title or slug))
            project.rubrics.create(version=1, **asdict(rubric or starter_rubric()))
            if lead:
                make_lead(lead, project)
    except IntegrityError as error:
        raise BadInput(f"There is already a project named {slug}.") from error
    return project
