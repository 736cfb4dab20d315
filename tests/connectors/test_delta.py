import json
import multiprocessing
import signal
import sys

import pytest
from arro3.core import Array, DataType, Table
from deltalake import DeltaTable, Field, Schema, write_deltalake
from pydantic import ValidationError

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.connectors.delta.connector import DeltaConnector
from provisa_dagster.connectors.delta.settings import DeltaSettings
from provisa_dagster.connectors.urls import connector_for
from provisa_dagster.problems import BadInput
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.halt import halting_when
from tests.servers.purview.entra import CLIENT, TENANT

PRINCIPAL = {"entra_tenant_id": TENANT, "entra_client_id": CLIENT, "entra_client_secret": "s"}


def lake(**settings):
    return DeltaConnector(DeltaSettings(**settings))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("lake")
    ids, names = Array([1, 2], DataType.int64()), Array(["private", "b"], DataType.string())
    people = Table.from_pydict({"Id": ids, "name": names})
    write_deltalake(root / "people", people, partition_by=["name"])
    write_deltalake(root / "gold/q1 100%/Sales", people)
    nested = {"type": "array", "elementType": "string", "containsNull": True}
    fields = [
        Field("price", "decimal(10,2)", nullable=False, metadata={"comment": "In €"}),
        Field.from_json(
            json.dumps({"name": "l", "type": nested, "nullable": True, "metadata": {}})
        ),
    ]
    DeltaTable.create(root / "gold/prices", Schema(fields), description="What things cost")
    (root / "raw/notes").mkdir(parents=True)
    (root / "raw/broken/_delta_log").mkdir(parents=True)
    (root / "raw/broken/_delta_log/00000000000000000000.json").write_text('{"add": "private"}')
    return root


def assert_holds_the_lake(connector, database=""):
    found = connector.extract()
    tables = {(t.relation.schema, t.relation.name): t for t in found.tables}
    assert set(tables) == {("default", "people"), ("gold", "prices"), ("gold/q1 100%", "Sales")}
    assert {table.relation.database for table in found.tables} == {database}
    prices = tables["gold", "prices"]
    assert prices.comment == "What things cost"
    assert [(c.name, c.type, c.nullable, c.comment) for c in prices.columns] == [
        ("price", "decimal(10,2)", False, "In €"),
        ("l", "array<string>", True, None),
    ]
    assert [(each.schema, each.name) for each in found.unreadable] == [("raw", "broken")]
    assert "private" not in repr(found)
    with connector.session() as session:
        a, b = (session.table(tables[key]) for key in tables if key != ("gold", "prices"))
        joined = f'SELECT count(*), max("Id") FROM {a} JOIN {b} USING ("Id")'
        assert session.rows(joined) == [(2, 2)]


def test_a_local_lake(folder):
    assert_holds_the_lake(connector_for(str(folder)))


def test_a_folder_that_is_one_table(folder):
    (table,) = lake(path=folder / "people").extract().tables
    assert str(table.relation) == "default.people"


def test_a_missing_folder_is_not_an_empty_lake(tmp_path):
    connector = lake(path=tmp_path / "gone")
    assert not connector.check().ok
    (unreadable,) = connector.extract().unreadable
    assert (unreadable.database, unreadable.schema) == (None, None)


def test_links_are_not_followed(folder, tmp_path):
    (tmp_path / "out").symlink_to(folder)
    assert lake(path=tmp_path).extract().tables == ()


def test_a_session_cannot_write_overrun_or_quote_a_row(folder, tmp_path):
    connector = lake(path=folder / "people", timeout_seconds=3)
    with connector.session() as session:
        people = session.table(connector.extract().tables[0])
        for sql, said in {
            f"COPY (SELECT * FROM {people}) TO '{tmp_path}/out.csv'": "SQL error",
            f"SELECT name::int FROM {people}": "failed while reading rows",
            f"SELECT w FROM {people}": "No field named w",
            "SELECT sum(value % 7) FROM generate_series(1, 9000000000000)": "over 3 seconds",
        }.items():
            with pytest.raises(Refused, match=said) as refused:
                session.rows(sql)
            assert "private" not in str(refused.value)
        assert session.rows(f"SELECT count(*) FROM {people}") == [(2,)]
    assert not list(tmp_path.iterdir())


def test_the_reader_is_ended_even_where_sigterm_is_ignored(folder):
    others = multiprocessing.active_children()
    before = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        assert lake(path=folder / "people").extract().tables
    finally:
        signal.signal(signal.SIGTERM, before)
    assert multiprocessing.active_children() == others


def test_a_reader_that_dies_is_not_called_slow_and_the_next_query_runs(folder):
    def kill_the_reader():
        for process in set(multiprocessing.active_children()) - others:
            process.kill()

    others = set(multiprocessing.active_children())
    with lake(path=folder / "people", timeout_seconds=20).session() as session:
        assert session.rows("SELECT 1") == [(1,)]
        with halting_when(kill_the_reader), pytest.raises(Refused, match="out of memory"):
            session.rows("SELECT sum(value % 7) FROM generate_series(1, 9000000000000)")
        assert session.rows("SELECT 2") == [(2,)]


def test_a_missing_driver_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(BadInput, match=r"pip install 'provisa-dagster\[delta\]'"):
        lake(path=tmp_path).extract()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "exactly one of"),
        ({"entra_client_id": CLIENT}, "needs `entra_tenant_id`, `entra_client_secret`"),
        ({**PRINCIPAL, "principal_of": "other"}, "exactly one of"),
        ({**PRINCIPAL, "account_key": "k"}, "exactly one of"),
        ({**PRINCIPAL, "account_endpoint": "http://blobs.example.com"}, "https://"),
        ({**PRINCIPAL, "path": "lake"}, "either `path` or `account`"),
    ],
)
def test_an_account_signs_in_one_stated_way(settings, said):
    with pytest.raises(ValidationError, match=said):
        DeltaSettings(account="lake", **settings)


def test_a_shared_principal_cannot_be_sent_elsewhere():
    lender = DeltaSettings(account="one", **PRINCIPAL)
    for steering in ({"account_endpoint": "https://example.com"}, {"proxy": "http://example.com"}):
        with pytest.raises(ValueError, match="owner's"):
            DeltaSettings(account="two", principal_of="one", **steering).sharing(lender)


@pytest.mark.live
class TestInAzurite:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def uploaded(cls, azurite, folder):
        azurite.upload("lake", folder)

    def test_with_a_key(self, azurite):
        connector = lake(**azurite.settings, account_key=azurite.key, containers=["lake"])
        assert_holds_the_lake(connector, "lake")

    def test_with_a_shared_principal_whatever_the_environment_offers(
        self, azurite, entra, monkeypatch
    ):
        monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_KEY", "bm90IHRoZSBrZXk=")
        lender = DeltaSettings(**azurite.settings, **entra.principal)
        account = {key: azurite.settings[key] for key in ("account", "account_endpoint")}
        settings = DeltaSettings(**account, principal_of="other").sharing(lender)
        assert "lake" in DeltaConnector(settings).check().message
        assert_holds_the_lake(DeltaConnector(settings), "lake")

    def test_a_refused_credential_is_not_replaced(self, azurite, entra, monkeypatch):
        monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_KEY", azurite.key)
        for wrong in (entra.principal | {"entra_client_secret": "old"}, {"account_key": "b2xk"}):
            assert lake(**azurite.settings, **wrong).check().reach is Reach.UNAUTHORIZED

    def test_one_missing_container_stops_no_other(self, azurite):
        named = {"containers": ["gone", "lake"], "prefix": "/gold/"}
        found = lake(**azurite.settings, account_key=azurite.key, **named).extract()
        assert [table.relation.name for table in found.tables] == ["prices", "Sales"]
        assert [each.database for each in found.unreadable] == ["gone"]
