import pytest

from tests.conformance.trial import Trial
from tests.servers.collibra import HARNESS


@pytest.fixture
def fake():
    with HARNESS.fake() as server:
        yield server


@pytest.fixture
def tenant(fake, tmp_path):
    """The shop model, ready to publish to the fake."""
    trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
    yield trial
    trial.view.close()
