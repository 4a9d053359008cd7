import json

import pytest

from core.errors import BadInput
from labelling.projects.actions import create_project
from labelling.projects.models import Project
from tests.support.builders import api_client, make_project

pytestmark = pytest.mark.django_db


def test_the_default_rubric_has_four_grades_with_examples(qrelgate):
    qrelgate("create", "shop")

    rubric = Project.objects.get().rubric
    assert (rubric.scale, rubric.relevant_from) == (range(4), 2)
    assert all(grade["name"] and grade["description"] and grade["example"] for grade in rubric.grades)


def test_a_rubric_comes_from_a_file(qrelgate, tmp_path):
    path = tmp_path / "rubric.json"
    path.write_text(json.dumps({"grades": [{"name": "No"}, {"name": "Yes"}]}), encoding="utf-8-sig")

    qrelgate("create", "shop", "--rubric", path)

    assert Project.objects.get().rubric.grade_names == ["No", "Yes"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("instructions = 'x'\ngrades = [", "end of document"),
        ("grades = [{name='a'}]", "2 to 10 grades"),
        ("grades = [{name='a'}, {name='A'}]", "name of its own"),
        ("grades = [{name='a', grade=1}, {name='b', grade=0}]", "from 0 upwards"),
        ("relevant_from = 2\ngrades = [{name='a'}, {name='b'}]", "from 1 to 1"),
    ],
)
def test_a_bad_rubric_is_named_and_stores_nothing(qrelgate, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)

    result = qrelgate("create", "shop", "--rubric", tmp_path / "bad.toml", status=2)

    assert "bad.toml" in result.stderr and cause in result.stderr
    assert not Project.objects.exists()


def test_a_name_is_taken_once(qrelgate, project):
    assert "already" in qrelgate("create", project.slug, status=2).stderr


def test_a_lead_creates_a_project_from_the_page_and_leads_it(lead_client, lead):
    response = lead_client.post("/new-project/", {"title": "Garden Tools", "scale": "0-5"})

    assert response.url == "/projects/garden-tools/"
    project = Project.objects.get(slug="garden-tools")
    assert project.rubric.scale == range(6)
    assert project.members.get(user=lead.user).is_lead


def test_a_token_lists_only_its_own_project(lead):
    make_project("other").members.create(name="lena", user=lead.user)

    listed = api_client(lead).get("/api/projects/").json()["results"]

    assert [project["slug"] for project in listed] == ["shop"]


def test_a_new_projects_title_is_held_to_the_rule_of_the_settings(db):
    with pytest.raises(BadInput, match="one line"):
        create_project(slug="shop", title="Shop\nsearch")
    assert create_project(slug="shop", title=" 商品\u3000検索 ").title == "商品\u3000検索"
