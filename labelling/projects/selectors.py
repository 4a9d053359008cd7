from django.contrib.auth.models import User
from django.db.models import QuerySet

from core.errors import BadInput
from labelling.projects.models import DELETED, Project
from labelling.team.models import Role


def all_projects() -> QuerySet[Project]:
    return Project.objects.exclude(slug__startswith=DELETED)


def get_project(slug: str) -> Project:
    project = all_projects().filter(slug=slug).first()
    if project is None:
        raise BadInput(f"There is no project named {slug}.", in_terminal="`qrelgate projects` lists them.")
    return project


def projects_of(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return all_projects()
    return Project.objects.filter(members__user=user, members__removed_at=None)


def projects_led_by(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return all_projects()
    return Project.objects.filter(members__user=user, members__removed_at=None, members__role=Role.LEAD)


def may_create_projects(user: User) -> bool:
    return user.is_superuser or projects_led_by(user).exists()
