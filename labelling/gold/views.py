from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from core.forms import Form, require_unchanged, stamp_of, valid_or_bad_input
from core.http import MAX_ID
from labelling.corpus.display import shown_fields
from labelling.corpus.selectors import heading_of
from labelling.gold.actions import make_gold, remove_gold, request_practice_labels, set_gold, vouch_for
from labelling.gold.selectors import (
    MISSES_TO_FAIL,
    PASS_SHARE,
    gold_results,
    known_grades,
    named_gold_scores,
    pairs_to_grade,
    practice_pairs,
    project_gold,
    spare_practice_ids,
    untested_members,
    untested_note,
)
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from labelling.queue.actions import configure_queue
from labelling.queue.models import MAX_CHECK_EVERY, MIN_CHECK_EVERY
from labelling.queue.selectors import queue_settings


class RateForm(Form):
    check_every = forms.IntegerField(
        label="One check in about this many pairs", min_value=MIN_CHECK_EVERY, max_value=MAX_CHECK_EVERY
    )


class VouchForm(Form):
    vouch = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)
    unvouch = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)


class GoldForm(Form):
    grade = forms.IntegerField()
    training = forms.BooleanField(required=False)
    explanation = forms.CharField(required=False)


@lead_page
def gold(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        messages.success(request, _do(request, project))
        return redirect("gold", project.slug)
    pairs = (
        project_gold(project)
        .select_related("pair__query", "pair__document", "rubric")
        .order_by("-training", "pk")
    )
    results, to_grade = gold_results(project), pairs_to_grade(project)
    context = {
        "rows": [(known, heading_of(project, known.pair), results.get(known.pair_id)) for known in pairs],
        "training": sum(known.training for known in pairs),
        "scores": named_gold_scores(project),
        "ready": len(known_grades(project)),
        "spare": spare_practice_ids(project),
        "untested": untested_note(untested_members(project)),
        "to_grade": reverse("gold-pair", args=[project.slug, to_grade[0]]) if to_grade else None,
        "form": RateForm(initial=vars(queue_settings(project))),
        "misses": MISSES_TO_FAIL,
        "pass_percent": round(100 * PASS_SHARE),
    }
    return render(request, "labelling/gold/gold.html", context)


def _do(request: ProjectRequest, project: Project) -> str:
    if "make" in request.POST:
        return f"Gold pairs added: {len(make_gold(project=project))}."
    if "queue" in request.POST:
        return f"Practice pairs queued for two people each: {request_practice_labels(project=project)}."
    if "vouch" in request.POST or "unvouch" in request.POST:
        chosen = valid_or_bad_input(VouchForm(request.POST))
        member = get_object_or_404(project.members, pk=chosen["vouch"] or chosen["unvouch"])
        vouch_for(member=member, vouched=bool(chosen["vouch"]))
        return "Saved."
    configure_queue(project=project, **valid_or_bad_input(RateForm(request.POST)))
    return "Saved."


@lead_page
def gold_pair(request: ProjectRequest, project: Project, pair: int) -> HttpResponse:
    """Shows and saves one gold pair.

    Saving one that no lead has graded opens the next such pair, so that a lead can grade several in a row.
    """
    found, rubric = get_object_or_404(practice_pairs(project), pk=pair), project.rubric
    known = project_gold(project).filter(pair=found).first()
    stamp = stamp_of(known and (known.grade, known.training, known.explanation))
    if request.method == "POST":
        following = _following(project, pair)
        if "skip" not in request.POST:
            require_unchanged(request.POST, stamp, "this gold pair")
            if "remove" in request.POST:
                remove_gold(project=project, pair_id=pair)
            else:
                set_gold(project=project, pair_id=pair, **valid_or_bad_input(GoldForm(request.POST)))
        return redirect("gold-pair", project.slug, following) if following else redirect("gold", project.slug)
    context = {
        "pair": found,
        "gold": known,
        "stamp": stamp,
        "rubric": rubric,
        "chosen": known and known.grade,
        "fields": shown_fields(project.shown_fields, found.document.fields),
    }
    return render(request, "labelling/gold/gold_pair.html", context)


def _following(project: Project, pair: int) -> int | None:
    to_grade = pairs_to_grade(project)
    following = next(iter(to_grade[to_grade.index(pair) + 1 :]), None) if pair in to_grade else None
    # Gold from agreed labels is graded again only while someone is left untested.
    if following and project_gold(project).filter(pair=following).exists() and not untested_members(project):
        return None
    return following


urlpatterns = [
    path("projects/<slug:project>/gold/", gold, name="gold"),
    path("projects/<slug:project>/gold/<int:pair>/", gold_pair, name="gold-pair"),
]
