import pytest

from tests.conformance.trial import Trial
from tests.servers.datahub import HARNESS


@pytest.fixture
def datahub(tmp_path):
    """The shop model, ready to publish to the fake."""
    with HARNESS.fake() as fake:
        trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
        yield trial
        trial.view.close()
