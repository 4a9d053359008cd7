import json

import pytest
from django.utils import timezone

from labelling.annotating.actions import leave_queue, reserve_pairs, submit_label
from labelling.annotating.models import Label
from labelling.queue.actions import queue_pool, refresh_queue, request_labels, withdraw_requests
from labelling.queue.models import Reason, Reservation
from labelling.queue.selectors import own_progress, queue_progress
from tests.support.annotating import take, work
from tests.support.builders import make_labels, make_member, make_pool


@pytest.fixture
def people(project):
    return [make_member(project, name) for name in ("ana", "bo", "cy", "di")]


def ask(project, pairs, reason, overlap=2):
    request_labels(project=project, pair_ids=[pair.pk for pair in pairs], overlap=overlap, reason=reason)


def test_the_sample_comes_first_then_holes_by_rank_with_each_query_together(project, people):
    pairs = make_pool(project, queries=2, depth=10)
    make_labels(people[1], {pairs[0]: 2})
    queue_pool(project=project, overlap=2)
    ask(project, [pairs[19], pairs[9]], Reason.SAMPLE)
    order = work(people[0])
    assert order[:2] == [pairs[9], pairs[19]]
    assert [(pair.query.key, pair.rank <= 5) for pair in order[2:-1]] == (
        [("q0", True)] * 4 + [("q1", True)] * 5 + [("q0", False)] * 4 + [("q1", False)] * 4
    )
    assert order[-1] == pairs[0]


def test_imported_labels_count_and_asking_again_never_lowers_the_overlap(project, people):
    pairs = make_pool(project, queries=1, depth=3)
    make_labels(people[0], {pairs[0]: 0, pairs[1]: 0})
    make_labels(people[1], {pairs[0]: 1})
    for overlap in (2, 2, 1):
        ask(project, pairs, Reason.HOLE, overlap)
    [progress] = queue_progress(project)
    assert (progress.pairs, progress.done, progress.labels_missing) == (3, 1, 3)
    assert work(people[0]) == [pairs[2]]


@pytest.mark.parametrize(("reason", "asked"), [(Reason.SAMPLE, 1), (Reason.HOLE, 2)])
def test_cant_tell_closes_a_sample_pair_and_passes_any_other_on(project, people, reason, asked):
    ask(project, make_pool(project, queries=1, depth=1), reason)
    assert sum(len(work(member, grade=None)) for member in people) == asked


def test_a_withdrawn_pair_stays_queued_for_its_other_reason(project, people):
    first, second = make_pool(project, queries=2, depth=1)
    ask(project, [first, second], Reason.SAMPLE)
    ask(project, [second], Reason.HOLE, overlap=1)
    assert take(people[0]) == first
    withdraw_requests(project=project, reason=Reason.SAMPLE)
    assert (work(people[0]), work(people[1])) == ([second], [])


def test_a_reserved_pair_returns_to_the_queue_and_a_late_answer_is_kept(project, people):
    make_pool(project, queries=3, depth=1)
    queue_pool(project=project, overlap=1)
    abandoned = take(people[0])
    assert abandoned not in work(people[1])
    Reservation.objects.filter(state="held").update(held_until=1)
    assert work(people[1], grade=1) == [abandoned]
    submit_label(member=people[0], pair=abandoned, grade=3)
    assert sorted(abandoned.labels.counting().values_list("grade", flat=True)) == [1, 3]


def test_leaving_the_page_shortens_the_holds_that_have_no_answer_on_its_way(project, people):
    make_pool(project)
    queue_pool(project=project, overlap=1)
    unsent, untouched = reserve_pairs(member=people[0], count=2)
    leave_queue(member=people[0], keep=[unsent])
    until = dict(Reservation.objects.values_list("pair", "held_until"))
    assert until[unsent] - until[untouched] > 300


def test_nobody_gets_a_pair_that_they_ruled_on(project, lead):
    ruled, other = make_pool(project, queries=2, depth=1)
    queue_pool(project=project, overlap=2)
    assert take(lead) == ruled
    ruled.rulings.create(member=lead, rubric=project.rubric, grade=1, ended_at=timezone.now())
    assert work(lead) == [other]


def test_refreshing_follows_members_rubric_and_pool(project, people):
    pairs = make_pool(project, queries=1, depth=2)
    queue_pool(project=project, overlap=1)
    work(people[0])
    people[0].set_aside_at = timezone.now()
    people[0].save()
    refresh_queue(project=project)
    assert (set(work(people[1])), take(people[0])) == (set(pairs), None)
    project.rubrics.create(version=2, meaning=2, grades=project.rubric.grades, relevant_from=2)
    pairs += make_pool(project, queries=1, depth=2)
    refresh_queue(project=project)
    assert own_progress(people[1]).left == 4
    assert set(work(people[1])) == set(pairs)


def test_the_command_queues_lowers_and_withdraws(project, people, qrelgate):
    qrelgate("queue", "shop", "--overlap", 2, status=1)
    make_pool(project)
    qrelgate("queue", "shop", "--overlap", 0, status=2)
    assert "24" in qrelgate("queue", "shop", "--overlap", 2).stdout
    work(people[0], limit=5)
    [part] = json.loads(qrelgate("queue", "shop", "--overlap", 1, "--json").stdout)["parts"]
    assert (part["reason"], part["done"], part["labels_missing"]) == ("pool", 5, 7)
    assert "Nothing is queued" in qrelgate("queue", "shop", "--withdraw").stdout
    assert Label.objects.count() == 5


def test_the_queue_page_sets_the_overlap(project, lead_client):
    make_pool(project)
    assert "Nothing is queued" in lead_client.get("/projects/shop/queue/").text
    page = lead_client.post("/projects/shop/queue/pool/", {"overlap": 3}, follow=True).text
    assert "0 of 12" in page
    assert "wants 3 people a pair, and the project has 1" in page


def test_a_pair_moves_up_when_a_new_run_ranks_it_higher(project, people):
    pairs = make_pool(project, queries=1, depth=12)
    queue_pool(project=project, overlap=1)
    project.pairs.filter(pk=pairs[11].pk).update(rank=1)
    refresh_queue(project=project)
    assert pairs[11] in work(people[0], limit=6)
