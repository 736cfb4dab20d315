import pytest

from tests.conformance.trial import Trial
from tests.servers.purview import HARNESS


@pytest.fixture
def purview(tmp_path):
    """The shop model, ready to publish to the fake."""
    with HARNESS.fake() as fake:
        trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
        yield trial
        fake.catalog_answers.set()
        trial.view.close()


def named(trial, collection, name):
    (found,) = (each for each in trial.view.ours(collection) if each["name"] == name)
    return found


def told(notices, asset):
    return "\n".join(each.message for each in notices if each.asset == asset)
