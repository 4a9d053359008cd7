"""A judge that has really been through the gate."""

import random

import polars as pl

from calibration.gate.actions import run_calibration
from calibration.judges.actions import create_recorded_judge
from tests.support.builders import make_labels, make_member, make_pool


def certify(project, names=("ana", "<b>bo</b>")):
    """A weak judge fails, then `strong` passes as the second attempt, and its freeze is returned."""
    chance, pairs = random.Random(0), make_pool(project, queries=30, depth=20)
    truth = {pair: chance.randrange(4) for pair in pairs}

    def grades(care):
        return {
            pair: grade if chance.random() < care else chance.randrange(4) for pair, grade in truth.items()
        }

    for name in names:
        make_labels(make_member(project, name), grades(0.8))
    for name, care in {"weak": 0.1, "strong": 0.97}.items():
        rows = [(pair.query.key, pair.document.key, grade) for pair, grade in grades(care).items()]
        frame = pl.DataFrame(rows, ["query", "document", "grade"], orient="row")
        status = run_calibration(judge=create_recorded_judge(project=project, name=name, frame=frame))
    return status.freeze
