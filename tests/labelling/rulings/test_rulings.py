from dataclasses import replace

import pytest

from core.errors import BadInput, Refused
from labelling.annotating.grades import people_grades
from labelling.pool.models import Pair, Part
from labelling.rubrics.actions import save_rubric
from labelling.rubrics.selectors import draft_examples, text_of
from labelling.rubrics.text import starter_rubric
from labelling.rulings.actions import make_example, rule, withdraw_ruling
from labelling.rulings.selectors import disagreements
from tests.labelling.rubrics.test_rubric_editor import PAGE as RUBRIC_PAGE
from tests.labelling.rubrics.test_rubric_editor import opened_form
from tests.support.builders import api_client, make_labels, make_member, make_pool


@pytest.fixture
def pairs(project, annotator):
    """Four pairs whose two grades are 0, 1, 3 and 2 apart."""
    pairs = make_pool(project, queries=1)
    make_labels(annotator, dict.fromkeys(pairs, 0))
    make_labels(make_member(project, "bo"), dict(zip(pairs, [0, 1, 3, 2], strict=True)))
    return pairs


def gaps(project):
    return [found.gap for found in disagreements(project, limit=10)]


def new_version(project):
    save_rubric(project=project, text=replace(text_of(project.rubric), instructions="Other words"))


def test_largest_first_until_ruled_and_again_once_withdrawn(project, lead, pairs):
    assert gaps(project) == [3, 2, 1]
    rule(member=lead, pair=pairs[2], grade=0)
    assert gaps(project) == [2, 1]
    assert people_grades(project, [pairs[2].pk]).select("grade", "source").row(0) == (0, "ruling")
    withdraw_ruling(member=lead, pair=pairs[2])
    assert gaps(project) == [3, 2, 1]


def test_labels_set_aside_and_cant_tell_are_no_disagreement(project, lead, pairs):
    make_labels(lead, {pairs[0]: None})
    project.members.filter(name="bo").update(set_aside_at="2026-01-01T00:00Z")
    assert gaps(project) == []


def test_a_disagreement_lasts_until_a_newer_version_has_a_grade_or_another_scale(project, annotator, pairs):
    new_version(project)
    make_labels(annotator, {pairs[2]: 3})
    assert gaps(project) == [2, 1]
    save_rubric(project=project, text=starter_rubric("binary"))
    assert gaps(project) == []


def test_a_pair_has_one_ruling_across_versions(project, lead, pairs):
    rule(member=lead, pair=pairs[1], grade=1)
    new_version(project)
    rule(member=lead, pair=pairs[1], grade=2)
    rule(member=lead, pair=pairs[1], grade=2)
    assert list(pairs[1].rulings.order_by("pk").values_list("grade", "ending")) == [(1, "changed"), (2, "")]


def test_only_a_lead_rules_and_only_on_the_scale(lead, annotator, pairs):
    with pytest.raises(BadInput, match="0 to 3"):
        rule(member=lead, pair=pairs[0], grade=4)
    with pytest.raises(Refused, match="Only a lead"):
        rule(member=annotator, pair=pairs[0], grade=1)


def test_a_ruling_from_a_page_with_an_older_rubric_is_refused(project, lead_client, pairs):
    new_version(project)
    reply = lead_client.post(f"/projects/shop/pool/{pairs[1].pk}/ruling/", {"grade": 1, "version": 1})
    assert "rubric has changed" in reply.text
    assert not pairs[1].rulings.exists()


def test_many_examples_cost_one_version(project, lead, lead_client, pairs):
    for pair in pairs[:2]:
        rule(member=lead, pair=pair, grade=1)
        make_example(project=project, pair=pair)
    form = opened_form(lead_client)
    rule(member=lead, pair=pairs[2], grade=3)
    make_example(project=project, pair=pairs[2])
    assert project.rubric.version == 1
    lead_client.post(RUBRIC_PAGE, form)
    examples = [grade["example"].count("For “query 0”: Result") for grade in project.rubric.grades]
    assert (project.rubric.version, examples) == (2, [0, 2, 0, 1])
    assert not draft_examples(project)


def test_a_draft_example_follows_its_ruling(project, lead, pairs):
    rule(member=lead, pair=pairs[1], grade=1)
    make_example(project=project, pair=pairs[1])
    rule(member=lead, pair=pairs[1], grade=2)
    assert draft_examples(project).get().ruling.grade == 2
    withdraw_ruling(member=lead, pair=pairs[1])
    assert not draft_examples(project)


@pytest.mark.parametrize(("part", "after"), [(Part.OPEN, Part.UNSEALED), (Part.PRACTICE, Part.PRACTICE)])
def test_a_saved_example_can_never_be_drawn(project, lead, pairs, part, after):
    Pair.objects.update(part=part)
    rule(member=lead, pair=pairs[1], grade=1)
    make_example(project=project, pair=pairs[1])
    assert Pair.objects.get(pk=pairs[1].pk).part == part
    save_rubric(project=project, text=text_of(project.rubric))
    assert Pair.objects.get(pk=pairs[1].pk).part == after


def test_an_example_that_is_drawn_first_never_joins_the_rubric(project, lead, pairs):
    rule(member=lead, pair=pairs[1], grade=1)
    example, text = make_example(project=project, pair=pairs[1]), text_of(project.rubric)
    Pair.objects.update(part=Part.SEALED)
    with pytest.raises(Refused, match="drawn into the sealed sample"):
        save_rubric(project=project, text=text, included_examples=[example.pk])
    assert "Nothing changed" in save_rubric(project=project, text=text).summary


def test_a_sealed_pair_can_be_ruled_but_is_never_an_example(project, lead, pairs):
    Pair.objects.update(part=Part.SEALED)
    rule(member=lead, pair=pairs[1], grade=1)
    with pytest.raises(Refused, match="sealed sample"):
        make_example(project=project, pair=pairs[1])


def test_a_gold_check_is_never_an_example(project, lead, pairs):
    project.rubric.gold.create(pair=pairs[1], grade=1)
    rule(member=lead, pair=pairs[1], grade=1)
    with pytest.raises(Refused, match="gold check"):
        make_example(project=project, pair=pairs[1])


def test_the_api_pages_through_disagreements_and_rules(lead, pairs):
    api, pair = api_client(lead), f"/api/projects/shop/pairs/{pairs[2].pk}/"
    first = api.get("/api/projects/shop/disagreements/?page_size=2").json()
    rest = api.get(first["next"]).json()
    assert [case["gap"] for case in first["results"] + rest["results"]] == [3, 2, 1] and rest["next"] is None
    assert api.put(pair + "example/").status_code == 409
    assert api.put(pair + "ruling/", {"grade": 0}).json()["member"] == "lena"
    assert api.put(pair + "example/").json()["grade"] == 0
    assert len(api.get("/api/projects/shop/rubrics/draft-examples/").json()["results"]) == 1
    assert api.get(pair).json()["ruling"]["grade"] == 0
    api.delete(pair + "ruling/")
    assert api.get(pair).json()["ruling"] is None


def test_the_command_line_rules_and_adds_the_example(project, lead, pairs, qrelgate):
    assert "ana 0, bo 3" in qrelgate("disagreements", "shop", "--limit", 1).stdout
    qrelgate("rule", "shop", "q0", "d0-2", 2, "--lead", "lena", "--example")
    qrelgate("rubric", "shop", "--add-examples")
    assert "Result 2" in project.rubric.grades[2]["example"]
    assert "Ruled" in qrelgate("history", "shop", "q0", "d0-2").stdout
    assert "no pair" in qrelgate("history", "shop", "q0", "absent", status=2).stderr


@pytest.mark.parametrize(
    "odd", [f"last={10**30}", "ahead=1..2", f"ahead={'9' * 18}", "skipped=-1", "last=%00"]
)
def test_an_odd_address_starts_from_the_largest(lead_client, pairs, odd):
    assert "3 grades apart" in lead_client.get(f"/projects/shop/disagreements/?{odd}").text
