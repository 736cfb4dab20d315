"""From each of the other kinds of connection to a published folder."""

import json
import sys
from pathlib import Path

import pytest
from deltalake import DeltaTable, Field, Schema

from tests.cli.conftest import cli  # noqa: F401
from tests.connectors.fake_sqlserver import FakeSqlServer
from tests.connectors.fake_workspace import FakeWorkspace
from tests.servers.unity_catalog.fake import WAREHOUSE

DBT = Path(__file__).parents[1] / "connectors/dbt/artifacts"


@pytest.fixture
def published(cli):  # noqa: F811
    def run(*arguments):
        result = cli(*arguments)
        assert result.status == 0, result.err

    def harvest(**connection):
        run("init", "--empty", "model")
        Path("model/c.json").write_text(json.dumps({"connections": [{"id": "src", **connection}]}))
        run("harvest", "extract", "model")
        run("harvest", "promote", "model")
        grant = ("--domain", "sales", "--product", "shop", "--role", "catalog_reader")
        run("harvest", "approve", "model", "--all", *grant)
        run("publish", "model")
        return json.loads(next(Path("model/published").glob("*/snapshot.json")).read_text())

    return harvest


def names(snapshot):
    return {table["name"] for table in snapshot["tables"]}


def edges(snapshot):
    return {(each["source"]["column"], each["target"]["column"]) for each in snapshot["lineage"]}


def test_delta(published, tmp_path):
    for folder in ("people", "gold/2026/sales"):
        DeltaTable.create(tmp_path / "lake" / folder, Schema([Field("id", "long")]))
    snapshot = published(kind="delta", path=str(tmp_path / "lake"))
    assert names(snapshot) == {"src.default.people", "src.gold/2026.sales"}


def test_dbt(published):
    snapshot = published(kind="dbt", path=str(DBT))
    assert "src_shop.marts.fct_orders" in names(snapshot)
    assert edges(snapshot) == {("name", "name"), ("amount", "total")}


def test_databricks(published):
    with FakeWorkspace() as fake:
        fake.create("sales-prod.raw.orders", ["no", "net"])
        sql = "SELECT `net` * 2 AS twice FROM `sales-prod`.raw.orders"
        fake.create("main.gold.doubled", ["twice"], "VIEW", sql)
        reach = {"endpoint": fake.url, "warehouse_id": WAREHOUSE, "token": fake.secret}
        snapshot = published(kind="databricks", **reach)
    assert names(snapshot) == {"src_sales-prod.raw.orders", "src_main.gold.doubled"}
    assert edges(snapshot) == {("net", "twice")}


def test_sqlserver(published, monkeypatch):
    server = FakeSqlServer("reader", "hunter22")
    monkeypatch.setitem(sys.modules, "mssql_python", server)
    shops, sales = (
        server.create("dbo", n, [("Shop", "int", 4, 10, 0)]) for n in ("Shops", "Sales")
    )
    server.refer(sales, "at", shops, [(1, 1)])
    snapshot = published(kind="sqlserver", url="sqlserver://reader:hunter22@sql.example.com/shop")
    assert names(snapshot) == {"src.dbo.Shops", "src.dbo.Sales"}
    assert len(snapshot["relationships"]) == 1


def test_a_model_in_utf_16_is_refused_and_left_as_it_is(cli):  # noqa: F811
    cli("init", "--empty", "model")
    file = Path("model/provisa.yaml")
    file.write_text(file.read_text(), "utf-16")
    before = file.read_bytes()
    result = cli("harvest", "promote", str(file), "--from", str(DBT))
    assert (result.status, file.read_bytes()) == (2, before)
    assert "save it as UTF-8" in result.err
