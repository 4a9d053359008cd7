"""The menu beside every page of a project."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from evaluation.pairwise.selectors import asked_of
from labelling.team.models import Role

# A section's title leads to its first page. Its pages are listed while one of them is open.
ANNOTATOR_MENU = {"Label": {"label": "Label", "my-labels": "My labels"}}
LEAD_MENU = {
    "Overview": {"project": "Overview"},
    "Data": {
        "data": "Data",
        "pool": "Pool",
        "engines": "Engines",
        "schedules": "Schedules",
        "query-sets": "Query sets",
        "named-sets": "Named sets",
        "changes": "Changes",
    },
    "Rubric": {"rubric": "Rubric"},
    "People": {
        "members": "Members",
        "queue": "Queue",
        "team": "Team quality",
        "gold": "Gold checks",
        "disagreements": "Disagreements",
    },
    **ANNOTATOR_MENU,
    "Judges": {"judges": "Judges", "calibrations": "Calibrations"},
    "Results": {
        "evaluations": "Evaluations",
        "trend": "Trend",
        "side-by-side": "Side by side",
        "spot-checks": "Spot checks",
        "ranking-checks": "Ranking checks",
    },
    "Export": {"export": "Export"},
    "Jobs": {"jobs": "Jobs"},
    "Settings": {"settings": "Settings"},
}
VIEWER_MENU = {"Results": LEAD_MENU["Results"]}
MENUS = {Role.ANNOTATOR: ANNOTATOR_MENU, Role.LEAD: LEAD_MENU, Role.VIEWER: VIEWER_MENU}


@dataclass(frozen=True)
class Entry:
    title: str
    url: str


def project_menu(request: HttpRequest) -> dict[str, Any]:
    member = getattr(request, "member", None)
    if member is None:
        return {}
    slug = member.project.slug
    menu = {
        section: [Entry(title, reverse(name, args=[slug])) for name, title in pages.items()]
        for section, pages in MENUS[Role(member.role)].items()
    }
    is_asked = not member.is_viewer and asked_of(member).exists()
    compare_url = reverse("compare-lists", args=[slug]) if is_asked else ""
    if compare_url:
        menu["Label"].append(Entry("Compare lists", compare_url))
    above = [entry for entries in menu.values() for entry in entries if request.path.startswith(entry.url)]
    return {
        "member": member,
        "project": member.project,
        "menu": menu.items(),
        "open_entry": max(above, key=lambda entry: len(entry.url), default=None),
        "compare_url": compare_url,
    }
