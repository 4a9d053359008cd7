"""The reference data, which is no part of the project. Only checks against published figures use it."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("QRELGATE_TEST_DATA", Path(__file__).parents[3] / "shared" / "data")).resolve()


def read_grades(path):
    return {
        (query, document): int(grade)
        for query, _, document, grade in map(str.split, path.read_text().splitlines())
    }


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the reference data is missing: set QRELGATE_TEST_DATA")
    return DATA
