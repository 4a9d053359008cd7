import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from loading.uploads.models import Upload
from tests.support.builders import api_client
from tests.support.waiting_jobs import run_waiting_jobs

ROOT = "/api/projects/shop/"


@pytest.fixture
def api(lead):
    return api_client(lead)


def send(api, route="load/", **body):
    return api.post(ROOT + route, body, format="multipart" if "file" in body else "json")


def test_rows_in_json_are_loaded_listed_and_pooled(api):
    send(api, kind="queries", rows=[{"id": "007", "text": "lamp", "tags": ["head"]}])
    send(api, kind="documents", rows=[{"id": "a", "fields": {"title": "Lamp", "price": 5}}])
    send(api, kind="runs", name="bm25", rows=[{"query_id": "007", "results": ["a", "b"]}])
    assert (
        send(api, kind="labels", name="ana", rows=[{"qid": "007", "docid": "a", "grade": 0}]).data["new"] == 1
    )
    assert api.get(ROOT + "queries/").data["results"][0]["tags"] == ["head"]
    assert api.get(ROOT + "documents/").data["results"] == [
        {"id": "a", "fields": {"title": "Lamp", "price": 5}}
    ]
    pooled = send(api, "pooling/", depth=5).data
    assert (pooled["pairs"], pooled["without_document"]) == (1, 1)
    (run,) = api.get(ROOT + "runs/").data["results"]
    assert api.delete(f"{ROOT}runs/{run['id']}/").status_code == 204
    assert api.get(ROOT + "runs/").data["results"] == []


def test_a_doubt_names_the_field_that_settles_it_and_a_preview_stores_nothing(api, project):
    def preview(**more):
        file = SimpleUploadedFile("a.csv", b"sku,product_id,title\n1,2,Lamp\n")
        return send(api, "load/preview/", kind="documents", file=file, **more)

    assert "`columns.document`" in preview().data["detail"]
    assert preview(**{"columns.document": "sku"}).data["rows"] == [["1", "2", "Lamp"]]
    assert not (project.documents.exists() or Upload.objects.exists())


@pytest.mark.parametrize(
    "more", [{"name": "../up"}, {"name": "a", "rows": [[1]]}, {"name": "a", "grades": {"1": 10**30}}, {}]
)
def test_bad_rows_are_a_400(api, more):
    assert (
        send(api, **{"kind": "labels", "rows": [{"qid": "q", "docid": "a", "grade": 1}], **more}).status_code
        == 400
    )


def test_large_files_and_pools_are_jobs(api, project):
    rows = "".join(f"query {n // 100},d{n},A title that is long enough {n}\n" for n in range(51_000))
    file = SimpleUploadedFile("bm25.csv", f"query,id,title\n{rows}".encode())
    for route, body, summary in [
        ("load/", {"kind": "runs", "file": file}, "Documents that came with them and were new: 51,000."),
        ("pooling/", {"depth": 20}, "The pool has 10,200 pairs"),
    ]:
        started = send(api, route, **body)
        assert started.status_code == 202
        run_waiting_jobs()
        assert summary in api.get(f"{ROOT}jobs/{started.data['id']}/").data["result"]["summary"]
    assert not Upload.objects.exists()
