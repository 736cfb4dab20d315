import uuid

import pytest

from provisa_dagster.store.store import Store
from tests.servers.postgres import Postgres


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.live)])
def store_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'store.db'}"
    return request.getfixturevalue("postgres").create_database(f"store_{uuid.uuid4().hex}")


@pytest.fixture
def store(store_url):
    with Store.open(store_url) as opened:
        yield opened
