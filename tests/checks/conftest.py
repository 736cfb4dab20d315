import pytest

from provisa_dagster.store.store import Store
from tests.checks.shop import InDelta, InPostgres, Shop
from tests.connectors.conftest import database, postgres  # noqa: F401
from tests.health.receiver import Receiver


def pytest_itemcollected(item):
    if "postgres" in item.fixturenames:
        item.add_marker(pytest.mark.live)


@pytest.fixture
def store():
    with Store.open() as opened:
        yield opened


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started


@pytest.fixture
def shop(tmp_path, store, database):  # noqa: F811
    return Shop(tmp_path, store, InPostgres(database))


@pytest.fixture(params=[pytest.param("postgres", marks=pytest.mark.live), "delta"])
def either(request, tmp_path, store):
    if request.param == "delta":
        return Shop(tmp_path, store, InDelta(tmp_path / "lake"))
    return request.getfixturevalue("shop")
