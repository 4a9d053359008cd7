from django.db import transaction

from calibration.gate.models import Freeze, Look
from tests.support.full_project.build import build_project
from tests.support.full_project.commands import unused
from tests.support.full_project.data import Size
from tests.support.full_project.requests import Visitor, requests_for


def queries_of_each_page(size):
    with transaction.atomic():
        project = build_project("counted", size)
        # A waiting calibration costs a read of its sample, and chance decides how these ones ended.
        others = project.calibrations.filter(fingerprint__judge__name__startswith="other")
        Freeze.objects.filter(calibration__in=others).delete()
        Look.objects.filter(calibration__in=others).delete()
        others.update(verdict="more_labels")
        visitor = Visitor(project)
        replies = {sent.title: visitor.send(sent) for sent in requests_for(project) if sent.method == "get"}
        transaction.set_rollback(True)
    return {title: queries for title, (status, queries) in replies.items() if status == 200}


def test_no_page_or_list_makes_more_queries_for_more_data(db):
    few = queries_of_each_page(Size(pairs=1000, annotators=3, runs=2, saved=1))
    many = queries_of_each_page(Size(pairs=1200, annotators=8, runs=6, saved=4))
    assert len(few) > 100
    assert {title: (few[title], many[title]) for title in few if many[title] > few[title]} == {}


def test_the_benchmark_times_every_command():
    assert list(unused()) == []
