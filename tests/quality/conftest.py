import pytest

from provisa_dagster.catalogs.abilities import TakesResults
from provisa_dagster.catalogs.registry import provider_type
from tests.quality.site import Site
from tests.servers.harness import harness_of, providers

TAKERS = [name for name in providers() if isinstance(provider_type(name), TakesResults)]
in_every_catalog = pytest.mark.parametrize("fake", TAKERS, indirect=True)


@pytest.fixture
def fake(request):
    with harness_of(getattr(request, "param", "openmetadata")).fake() as server:
        yield server


@pytest.fixture
def site(tmp_path, fake):
    """Published once."""
    site = Site(tmp_path, fake)
    site.publish()
    return site
