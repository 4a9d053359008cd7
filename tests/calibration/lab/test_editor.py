import html
import json

import pytest
from django.urls import reverse

from calibration.judges.selectors import get_judge
from calibration.lab.actions import try_judge
from labelling.annotating.models import Label
from labelling.pool.models import Part
from tests.support.builders import api_client

API = "/api/projects/shop/judges/j/lab"


def typed(judge, **more):
    options = "input_price=2, output_price=10"
    return {"endpoint": str(judge.endpoint), "model": "m", "prompt": judge.prompt, "options": options, **more}


def example(pair, grade=1, reason="Near miss."):
    return {"example": [pair.pk], f"grade-{pair.pk}": grade, f"reason-{pair.pk}": reason}


def test_the_messages_shown_for_unsaved_text_are_those_sent_once_it_is_saved(
    project, labelled, judge_with, endpoint, lead_client
):
    shown = labelled[5]
    form = typed(judge_with("Be fair."), prompt="Be <b>brief</b>.\r\nReally.", **example(labelled[0]))
    form |= {"query": shown.query.key, "document": shown.document.key}
    reply = lead_client.post(reverse("lab-messages", args=["shop", "j"]), form)
    assert (get_judge(project, "j").version, endpoint.requests) == (1, [])

    lead_client.post(reverse("judge-edit", args=["shop", "j"]), form)
    try_judge(judge=get_judge(project, "j"))
    [sent] = [
        r["messages"] for r in endpoint.requests if f"{shown.document.key} " in r["messages"][-1]["content"]
    ]
    assert reply.context["sent"] == sent and len(sent) == 4
    assert all(html.escape(message["content"]) in reply.text for message in sent)


def test_examples_start_from_the_peoples_grade_and_comment(labelled, judge_with, lead, lead_client, qrelgate):
    judge_with("Be fair.")
    first, second = labelled[:2]
    Label.objects.filter(pair=first).update(grade=2, comment="Right kind,\nwrong colour.")
    assert (
        'value="Right kind, wrong colour."' in lead_client.get(reverse("judge-edit", args=["shop", "j"])).text
    )
    listed = qrelgate("lab", "examples", "shop", "j", first.pk, f"{second.pk}=0:No: not at all.").stdout
    assert listed.splitlines()[1:] == [
        f"{first.pk}=2:Right kind, wrong colour.",
        f"{second.pk}=0:No: not at all.",
    ]
    sent = json.loads(qrelgate("lab", "messages", "shop", "j", "q1", "--json").stdout)["messages"]
    assert json.loads(sent[2]["content"]) == {"reason": "Right kind, wrong colour.", "grade": 2}
    saved = api_client(lead).put(f"{API}/examples/", {"examples": []}, format="json").json()
    assert (saved["version"], saved["examples"]) == (3, [])


def test_saving_with_nothing_changed_keeps_the_version(project, labelled, judge_with, lead_client, qrelgate):
    judge = judge_with("Be fair.")
    qrelgate(
        "lab", "examples", "shop", "j", f"{labelled[9].pk}=1:Near miss.", f"{labelled[2].pk}=1:Near miss."
    )
    form = (
        typed(judge)
        | example(labelled[2])
        | example(labelled[9])
        | {"example": [labelled[2].pk, labelled[9].pk]}
    )
    assert (
        "j v2 stands" in lead_client.post(reverse("judge-edit", args=["shop", "j"]), form, follow=True).text
    )


@pytest.mark.parametrize("part", [Part.OPEN, Part.SEALED, Part.UNSEALED])
def test_only_a_practice_pair_can_be_an_example(
    project, labelled, judge_with, lead, lead_client, qrelgate, part
):
    judge, pair = judge_with("Be fair."), labelled[0]
    project.pairs.filter(pk=pair.pk).update(part=part)
    lead_client.post(reverse("judge-edit", args=["shop", "j"]), typed(judge, **example(pair)))
    assert (
        api_client(lead).put(f"{API}/examples/", {"examples": [{"pair": pair.pk}]}, "json").status_code == 400
    )
    assert "not in the practice set" in qrelgate("lab", "examples", "shop", "j", pair.pk, status=2).stderr
    assert get_judge(project, "j") == judge


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"prompt": "Grade {query}."}, "Leave {query} out"),
        ({"prompt": "a\0b"}, "Null characters"),
        ({"options": "temperature=9"}, "temperature must be"),
        ({"example": [10**30]}, "Example: "),
        ({"example": ["\0"]}, "Example: "),
        ({"query": "q1", "document": "a\0"}, "No pair has"),
    ],
)
def test_a_draft_that_cannot_be_sent_says_why(labelled, judge_with, lead_client, given, problem):
    form = typed(judge_with("Be fair."), **given)
    assert problem in lead_client.post(reverse("lab-messages", args=["shop", "j"]), form).text
    assert lead_client.post(reverse("judge-edit", args=["shop", "j"]), form).status_code in (200, 302)


def test_a_refused_edit_keeps_what_was_typed(labelled, judge_with, lead_client):
    form = typed(judge_with("Be fair."), prompt="Be kind.", **example(labelled[3], grade=""))
    page = lead_client.post(reverse("judge-edit", args=["shop", "j"]), form).text
    assert all(text in page for text in ("Give each example a grade", "Be kind.", 'value="Near miss."'))
