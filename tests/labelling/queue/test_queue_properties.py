from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from hypothesis import given
from hypothesis import strategies as st

from labelling.annotating.actions import revisit_skipped, skip_pair, submit_label, undo_label
from labelling.annotating.models import Label
from labelling.queue.actions import queue_pool, request_labels
from labelling.queue.models import Reason, Reservation
from tests.support.annotating import take, work
from tests.support.builders import make_labels, make_member, make_pool

MOVES = ["label", "look", "skip", "undo", "expire", "sample"]


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(MOVES)), max_size=25))
def test_whatever_people_do_each_pair_ends_with_exactly_its_overlap(project, moves):
    with transaction.atomic():
        people = [project.members.create(name=name) for name in "abc"]
        pairs = make_pool(project, queries=2, depth=3)
        queue_pool(project=project, overlap=2)
        for who, move in moves:
            member = people[who]
            if move == "expire":
                Reservation.objects.filter(member=member, state="held").update(held_until=1)
            elif move == "sample":
                request_labels(project=project, pair_ids=[pairs[2 * who].pk], overlap=2, reason=Reason.SAMPLE)
            elif move == "undo" and (label := member.labels.current().last()):
                undo_label(member=member, pair=label.pair)
            elif move == "label" and (pair := take(member)):
                submit_label(member=member, pair=pair, grade=1)
            elif (pair := take(member)) and move == "skip":
                skip_pair(member=member, pair_id=pair.pk)
        for member in people * 2:
            revisit_skipped(member=member) if member.reservations.filter(state="skipped") else None
            work(member)
        assert Counter(label.pair for label in Label.objects.current()) == dict.fromkeys(pairs, 2)
        transaction.set_rollback(True)


@pytest.mark.django_db(transaction=True)
def test_ten_annotators_at_once_give_each_pair_exactly_two_labels(project):
    pairs = make_pool(project, queries=10, depth=6)
    queue_pool(project=project, overlap=2)

    def annotate(member):
        work(member)
        connection.close()

    with ThreadPoolExecutor(10) as threads:
        list(threads.map(annotate, [make_member(project, f"person {n}") for n in range(10)]))
    assert Counter(label.pair for label in Label.objects.all()) == dict.fromkeys(pairs, 2)


def effort(step):
    """Rows read, by the database's own count."""
    if connection.vendor == "sqlite":
        instructions = []
        connection.connection.set_progress_handler(lambda: instructions.append(1), 10)
        step()
        connection.connection.set_progress_handler(None, 0)
        return len(instructions)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE labelling_labelrequest; SET LOCAL enable_seqscan = off")
        count = "SELECT pg_stat_get_xact_tuples_returned('request_in_order'::regclass)"
        before = cursor.execute(count).fetchone()[0]
        step()
        return cursor.execute(count).fetchone()[0] - before


def test_the_next_pair_costs_no_more_far_ahead_in_a_long_queue(project, annotator):
    pairs = make_pool(project, queries=600, depth=5)
    queue_pool(project=project, overlap=2)
    work(annotator, limit=5)
    at_the_start = effort(lambda: work(annotator, limit=3))
    make_labels(annotator, dict.fromkeys(pairs[50:2900], 1))
    work(annotator, limit=50)
    assert effort(lambda: work(annotator, limit=3)) < 2 * at_the_start + 50
