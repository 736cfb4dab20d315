import sys

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.connectors.found import ForeignKey, Keys, Relation
from provisa_dagster.connectors.sqlserver.connector import SqlServerConnector
from provisa_dagster.connectors.sqlserver.settings import SqlServerSettings
from provisa_dagster.connectors.urls import connector_for
from provisa_dagster.problems import BadInput
from tests.connectors.fake_sqlserver import FakeSqlServer

PASSWORD = "a};Encrypt={no"
URL = "sqlserver://reader@sql.example.com/shop"
INT = ("int", 4, 10, 0)


@pytest.fixture
def server(monkeypatch):
    server = FakeSqlServer("reader", PASSWORD)
    monkeypatch.setitem(sys.modules, "mssql_python", server)
    columns = [("No", *INT), ("Shop", *INT), ("Note", "nvarchar", 100, 0, 0)]
    columns += [("Total", "decimal", 9, 10, 2), ("Body", "varchar", -1, 0, 0)]
    server.orders = server.create("Sales Ops", "Orders", columns)
    lines = server.create("dbo", "Lines", [("a", *INT), ("b", *INT)])
    server.create("dbo", "Recent", [("a", *INT)], "views")
    server.create("dbo", "sysdiagrams", [("a", *INT)], shipped=True)
    server.key(server.orders, "PK", [2, 1])
    server.key(server.orders, "UQ", [3], included=[4])
    server.refer(lines, "of", server.orders, [(2, 2), (1, 1)])
    return server


def extract(**settings):
    found = SqlServerConnector(SqlServerSettings(url=URL, password=PASSWORD, **settings)).extract()
    return found, {str(table.relation): table for table in found.tables}


def test_tables_views_columns_and_keys(server):
    found, tables = extract()
    kinds = {"Sales Ops.Orders": "table", "dbo.Lines": "table", "dbo.Recent": "view"}
    assert {name: table.kind for name, table in tables.items()} == kinds
    orders = tables["Sales Ops.Orders"]
    types = ["int", "int", "nvarchar(50)", "decimal(10,2)", "varchar(max)"]
    assert [column.type for column in orders.columns] == types
    assert orders.keys == Keys(("Shop", "No"), (("Note",),))
    key = ForeignKey("of", ("b", "a"), Relation("Sales Ops", "Orders"), ("Shop", "No"))
    assert tables["dbo.Lines"].keys == Keys(foreign=(key,))
    assert found.unreadable == found.warnings == ()
    assert list(extract(schemas=["Sales Ops"])[1]) == ["Sales Ops.Orders"]


def test_a_table_that_rights_hide_is_not_gone(server):
    server.hidden.add(server.orders)
    found, tables = extract()
    assert "Sales Ops.Orders" not in tables
    assert [(each.schema, each.name) for each in found.unreadable] == [(None, None)]


def test_keys_fail_alone(server):
    server.denied = "foreign_keys"
    found, tables = extract()
    assert [table.keys for table in tables.values()] == [None] * 3
    assert "could not read the keys" in found.warnings[0]


def test_a_wrong_password_is_unauthorized(server):
    assert connector_for(URL.replace("@", ":wrong@")).check().reach is Reach.UNAUTHORIZED


def test_fabric_takes_only_a_service_principal(monkeypatch):
    fabric = FakeSqlServer("app", "secret", "ActiveDirectoryServicePrincipal")
    monkeypatch.setitem(sys.modules, "mssql_python", fabric)
    url = "sqlserver://app:secret@x.datawarehouse.fabric.microsoft.com/shop"
    assert SqlServerConnector(SqlServerSettings(url=url, auth_mode="entra")).check().ok
    with pytest.raises(BadInput, match="auth_mode: entra"):
        connector_for(url).check()


@pytest.mark.parametrize(
    "url",
    [
        "sqlserver://sql.example.com/shop",
        "sqlserver://u:hunter22@sql.example.com",
        "sqlserver://u:hunter/22@sql.example.com/shop",
        "sqlserver://u:hunter#22@sql.example.com/shop",
        "sqlserver://u:hunter22@a,b/shop",
        "sqlserver://u:hunter22@sql.example.com/shop?Authentication=ActiveDirectoryMSI",
    ],
)
def test_a_malformed_url_is_refused_without_being_repeated(server, url):
    with pytest.raises(BadInput, match="the URL") as refused:
        connector_for(url).check()
    assert "hunter" not in str(refused.value)
