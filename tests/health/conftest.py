import pytest

from tests.api.conftest import api, fakes, marquez, shop  # noqa: F401
from tests.health.receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started
