import pytest
from django.contrib.messages import get_messages

from jobs.models import Job


@pytest.mark.parametrize(
    ("result", "said"), [({"summary": "Counted."}, ["Counted."]), ({"summary": "No.", "verdict": "fail"}, [])]
)
def test_polling_stops_before_the_page_goes_on_to_a_result(lead_client, result, said):
    job = Job.objects.create(scope="shop", state="done", done_url="/projects/shop/", result=result)

    def poll(state):
        return lead_client.get(f"/projects/shop/jobs/{job.pk}/?state={state}", headers={"HX-Request": "true"})

    last_poll = poll("running")
    assert 'hx-trigger="load"' in last_poll.text and "every" not in last_poll.text
    leaving = poll("done")
    assert leaving["HX-Redirect"] == "/projects/shop/"
    assert [str(message) for message in get_messages(leaving.wsgi_request)] == said
