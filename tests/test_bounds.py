"""A value at or just past a bound gets the same answer from the command, the API and the page."""

import pkgutil

import click
import pytest
from django.core.exceptions import ValidationError
from rest_framework import serializers

from calibration.judges.forms import BudgetForm
from calibration.pool_labelling.api import BudgetSerializer
from core.errors import BadInput
from evaluation.comparisons.api import EvaluationOptionsSerializer
from evaluation.ranking_checks.api import NewRankingCheckSerializer
from evaluation.ranking_checks.views import RankingCheckForm
from evaluation.scoring.options import Options
from evaluation.spot_checks.api import NewSpotCheckSerializer
from labelling.gold.views import RateForm
from labelling.queue.api import QueueSerializer
from labelling.queue.views import ReservationForm
from loading.engines.api import FetchSerializer
from loading.query_sets.api import QueryLogSerializer, SyntheticQueriesSerializer
from loading.query_sets.views import SyntheticForm
from qrelgate.cli.sections import COMMANDS


def accepts(check, value):
    try:
        check(value)
    except (BadInput, click.BadParameter, ValidationError, serializers.ValidationError):
        return False
    return True


def option(command, name):
    [found] = (param for param in pkgutil.resolve_name(COMMANDS[command].path).params if param.name == name)
    return found


@pytest.mark.parametrize(
    ("name", "taken", "refused"),
    [
        ("resamples", [1000, 1_000_000], [999, 1_000_001]),
        ("relevant_from", [0, 1_000_000], [-1, 1_000_001]),
        ("cutoffs", [[1, 1_000_000], [5] * 1000], [[0], [1_000_001], [5] * 1001]),
        ("detect", [[0.01] * 1000], [[0.01] * 1001]),
    ],
)
def test_the_api_takes_what_an_evaluation_takes(name, taken, refused):
    in_api = EvaluationOptionsSerializer().fields[name].run_validation
    for check in (in_api, lambda value: Options.of({name: value})):
        assert all(accepts(check, value) for value in taken)
        assert not any(accepts(check, value) for value in refused)


@pytest.mark.parametrize(
    ("command", "name", "serializer", "form", "lowest", "highest"),
    [
        ("evaluate", "relevant_from", EvaluationOptionsSerializer, None, 0, 1_000_000),
        ("ranking-check", "label_queries", NewRankingCheckSerializer, RankingCheckForm, 0, 1000),
        ("gold", "check_every", QueueSerializer, RateForm, 2, 1000),
        ("queue", "reservation_minutes", QueueSerializer, ReservationForm, 1, 1440),
        ("label", "concurrency", BudgetSerializer, BudgetForm, 1, 1000),
        ("synthetic-queries", "concurrency", SyntheticQueriesSerializer, SyntheticForm, 1, 1000),
    ],
)
def test_a_number_has_one_range(command, name, serializer, form, lowest, highest):
    checks = [option(command, name).type, serializer().fields[name].run_validation]
    if form:
        checks.append(form.base_fields[name].clean)
    for check in checks:
        answers = [accepts(check, value) for value in (lowest - 1, lowest, highest, highest + 1)]
        assert answers == [False, True, True, False]


@pytest.mark.parametrize(
    ("command", "serializer", "names"),
    [
        ("spot-check", NewSpotCheckSerializer, "metric labels"),
        ("ranking-check", NewRankingCheckSerializer, "metric label_queries"),
        ("fetch", FetchSerializer, "depth concurrency"),
        ("sample-queries", QueryLogSerializer, "size seed"),
        ("synthetic-queries", SyntheticQueriesSerializer, "size seed"),
    ],
)
def test_the_command_and_the_api_have_the_same_defaults(command, serializer, names):
    fields = serializer().fields
    for name in names.split():
        assert option(command, name).default == fields[name].default
