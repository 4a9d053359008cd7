import pytest

from tests.support.judging import scripted_endpoint


@pytest.fixture
def endpoint():
    with scripted_endpoint() as server:
        yield server
