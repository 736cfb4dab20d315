from contextlib import closing

import pytest

from tests.conformance.trial import Trial
from tests.servers.datazone import HARNESS


@pytest.fixture
def catalog(tmp_path):
    with HARNESS.fake() as fake:
        trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
        with closing(trial.view):
            yield trial
