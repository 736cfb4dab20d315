from contextlib import nullcontext

import pytest

from tests.conformance.trial import Trial
from tests.servers.atlas import HARNESS
from tests.servers.harness import NotAvailable


@pytest.fixture(scope="package", params=["fake", pytest.param("real", marks=pytest.mark.live)])
def atlas_settings(request):
    """None stands for the fake."""
    try:
        with HARNESS.real() if request.param == "real" else nullcontext() as settings:
            yield settings
    except NotAvailable as reason:
        pytest.skip(f"no real Atlas: {reason}")


@pytest.fixture
def faked(tmp_path):
    """The shop model, ready to publish to the fake."""
    with HARNESS.fake() as fake:
        trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
        yield trial
        trial.view.close()


@pytest.fixture
def atlas(atlas_settings, tmp_path, request):
    """The shop model, ready to publish to the fake and, when live, to the real server."""
    if atlas_settings is None:
        yield request.getfixturevalue("faked")
        return
    trial = Trial(tmp_path, HARNESS, atlas_settings)
    yield trial
    trial.view.close()
