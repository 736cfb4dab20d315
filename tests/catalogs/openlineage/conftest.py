from contextlib import nullcontext

import pytest

from tests.conformance.trial import Trial
from tests.servers.harness import NotAvailable
from tests.servers.openlineage import HARNESS


@pytest.fixture(scope="package", params=["fake", pytest.param("real", marks=pytest.mark.live)])
def real_settings(request):
    """None stands for the fake."""
    try:
        with HARNESS.real() if request.param == "real" else nullcontext() as settings:
            yield settings
    except NotAvailable as reason:
        pytest.skip(f"no real Marquez: {reason}")


@pytest.fixture
def fake(request):
    with getattr(request, "param", HARNESS.fake)() as server:
        yield server


@pytest.fixture
def faked(fake, tmp_path):
    """The shop model, ready to publish to the fake."""
    trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
    yield trial
    trial.view.close()


@pytest.fixture
def marquez(real_settings, tmp_path, request):
    """The shop model, ready to publish to the fake and, when live, to the real server."""
    if real_settings is None:
        yield request.getfixturevalue("faked")
        return
    trial = Trial(tmp_path, HARNESS, real_settings)
    yield trial
    trial.view.close()
