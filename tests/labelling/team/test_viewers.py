from labelling.annotating.actions import reserve_pairs
from labelling.queue.actions import request_labels
from labelling.queue.models import Reason
from labelling.team.actions import invite
from tests.support.builders import make_pool


def test_an_annotator_who_becomes_a_viewer_gives_up_their_pairs_and_is_not_counted_on(
    project, lead, annotator, lead_client
):
    [pair] = make_pool(project, queries=1, depth=1)
    request_labels(project=project, pair_ids=[pair.pk], overlap=1, reason=Reason.HOLE)
    assert reserve_pairs(member=annotator, count=1) and not reserve_pairs(member=lead, count=1)

    page = lead_client.post(f"/projects/shop/members/{annotator.pk}/", {"role": "viewer"}, follow=True)

    assert "ana is now a viewer" in page.text
    assert list(project.members.labellers()) == [lead]
    assert reserve_pairs(member=lead, count=1) == [pair.pk]


def test_an_invite_names_the_viewers_role(project, client):
    assert "as a viewer" in client.get(invite(project=project, name="Vic", role="viewer")).text
