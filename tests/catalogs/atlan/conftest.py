import pytest

from tests.servers.atlan import HARNESS

pytest.register_assert_rewrite("tests.conformance.trial", "tests.publishing")

from tests.conformance.trial import Trial  # noqa: E402


@pytest.fixture
def atlan(tmp_path):
    """The shop model, ready to publish to a fake tenant."""
    with HARNESS.fake() as fake:
        trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
        yield trial
        trial.view.close()
