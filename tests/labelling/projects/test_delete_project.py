from django.apps import apps
from django.test import Client

from jobs.models import Job
from labelling.projects.models import Project
from tests.support.builders import api_client, make_labels, make_pool, make_project
from tests.support.routes import project_with_everything
from tests.support.waiting_jobs import run_waiting_jobs

PAGE = "/projects/shop/settings/delete/"


def row_counts():
    models = apps.get_models(include_auto_created=True)
    return {model: model._base_manager.count() for model in models if model._meta.app_label != "jobs"}


def test_every_row_goes_and_no_other_projects(qrelgate, project, annotator, tmp_path):
    make_labels(annotator, dict.fromkeys(make_pool(project), 1))
    before = row_counts()
    project_with_everything(tmp_path)

    for slug in list(Project.objects.exclude(pk=project.pk).values_list("slug", flat=True)):
        qrelgate("delete", slug, "--confirm", slug)

    assert row_counts() == before
    assert set(Job.objects.values_list("title", "state")) == {("Erase the project", "done")}


def test_the_page_wants_the_name_typed_and_frees_it_at_once(lead_client, project, admin_user, qrelgate):
    make_pool(project)
    operator = Client()
    operator.force_login(admin_user)
    assert "Nothing was deleted" in lead_client.post(PAGE, {"confirm": "yes"}).text

    assert "Deleted" in lead_client.post(PAGE, {"confirm": "shop"}, follow=True).text

    assert operator.get("/projects/shop/").status_code == 404
    assert not operator.get("/").context["projects"]
    assert "shop" not in qrelgate("projects").stdout
    successor = make_project("shop")
    run_waiting_jobs()
    assert list(Project.objects.all()) == [successor]


def test_the_api_refuses_while_a_job_is_at_work(lead):
    client = api_client(lead)
    job = Job.objects.create(scope="shop", title="Pool", state="running")

    def delete():
        return client.post("/api/projects/shop/delete/", {"confirm": "shop"})

    assert delete().status_code == 409
    Job.objects.filter(pk=job.pk).update(state="cancelled")
    assert delete().status_code == 204
    assert not Job.objects.filter(scope="shop").exists()
