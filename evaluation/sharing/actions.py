import secrets

from django.db.models import BigIntegerField
from django.urls import reverse

from core.errors import BadInput
from core.fields import max_length_of
from evaluation.comparisons.models import Evaluation
from evaluation.sharing.models import ReportLink
from labelling.accounts.models import digest_of
from labelling.team.models import Member

MAX_NAME = max_length_of(ReportLink, "name")


def share_report(
    *, evaluation: Evaluation, name: str = "", by: Member | None = None
) -> tuple[ReportLink, str]:
    """Returns a new link and its path, which can't be read again later."""
    name, secret = name.strip(), secrets.token_urlsafe(32)
    if len(name) > MAX_NAME or not name.isprintable():
        raise BadInput(f"A link's name is one line of at most {MAX_NAME} characters.")
    link = evaluation.links.create(name=name, digest=digest_of(secret), made_by=by)
    return link, reverse("shared-report", args=[secret])


def revoke_link(*, evaluation: Evaluation, link_id: int) -> str:
    if not (0 < link_id <= BigIntegerField.MAX_BIGINT and evaluation.links.filter(pk=link_id).delete()[0]):
        raise BadInput(f"Evaluation {evaluation.number} has no link {link_id}. It may be revoked already.")
    return "The link is revoked, and no longer opens the report."
