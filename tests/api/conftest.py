import pytest

from provisa_dagster.orgs.listing import ORGS_VARIABLE
from tests.api.running import Api
from tests.cli.conftest import cli  # noqa: F401
from tests.serving.conftest import Fakes
from tests.serving.tenant import Tenant


@pytest.fixture
def fakes():
    with Fakes() as started:
        yield started


@pytest.fixture
def marquez(fakes):
    return fakes.marquez()


@pytest.fixture
def shop(tmp_path, marquez):
    """Its file has the catalog `main`, with that catalog's credential."""
    tenant = Tenant(tmp_path, "shop", {"main": marquez})
    tenant.catalog_settings = {"retries": 0}
    tenant.save()
    return tenant


@pytest.fixture
def api(tmp_path, monkeypatch, shop):
    monkeypatch.setenv(ORGS_VARIABLE, str(tmp_path / "orgs.json"))
    with Api(tmp_path / "orgs.json") as started:
        started.list_orgs(shop)
        yield started
