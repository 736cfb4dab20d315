import pytest

from provisa_dagster.orgs.listing import ORGS_VARIABLE
from tests.api.running import Api
from tests.cli.conftest import cli  # noqa: F401
from tests.readback.desk import Desk


@pytest.fixture
def desk(tmp_path, cli):  # noqa: F811
    with Desk(tmp_path, cli) as opened:
        yield opened


@pytest.fixture
def api(tmp_path, monkeypatch, desk):
    monkeypatch.setenv(ORGS_VARIABLE, str(tmp_path / "orgs.json"))
    with Api(tmp_path / "orgs.json") as started:
        started.list_orgs(desk)
        yield started
