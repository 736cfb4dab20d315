import re
from contextlib import closing

import psycopg2
import pytest

from tests.servers.azurite import FakeEntra, running
from tests.servers.postgres import Postgres


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    with running(tmp_path_factory.mktemp("azurite")) as server:
        yield server


@pytest.fixture
def entra():
    with FakeEntra() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


class Database:
    def __init__(self, url):
        self.url = url

    def run(self, sql):
        with closing(psycopg2.connect(self.url)) as opened, opened.cursor() as cursor:
            opened.autocommit = True
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture
def database(postgres, request):
    return Database(postgres.create_database(re.sub(r"\W", "_", request.node.name)[-60:]))
