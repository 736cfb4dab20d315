from datetime import date, timedelta

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.connectors.databricks.connector import DatabricksConnector
from provisa_dagster.connectors.databricks.settings import DatabricksSettings
from provisa_dagster.connectors.found import Flow, ForeignKey, Keys, Relation
from provisa_dagster.transport.failures import Refused, Unavailable
from tests.connectors.fake_workspace import FakeWorkspace
from tests.servers.unity_catalog.fake import CLIENT, WAREHOUSE

ORDERS, TOTALS = Relation("it's", "orders", "sales-prod"), Relation("gold", "totals", "main")
LATELY, LONG_AGO = (str(date.today() - timedelta(days)) for days in (2, 200))


@pytest.fixture
def workspace():
    with FakeWorkspace() as fake:
        fake.create(str(ORDERS), ["shop", "no", *(f"c{n}" for n in range(60))])
        fake.create(str(TOTALS), ["a", "b"])
        fake.create("main.gold.recent", ["a"], "VIEW", "SELECT a FROM main.gold.totals")
        fake.key(str(ORDERS), "pk", ["no", "shop"])
        fake.key(str(TOTALS), "of", ["b", "a"], "sales-prod.it's.pk")
        for _ in range(2):
            fake.ran("INSERT … 'private'", LATELY, str(ORDERS), str(TOTALS), ("no", "b"))
        fake.ran("SELECT … 'private'", LATELY, str(ORDERS))
        fake.ran("INSERT …", LONG_AGO, "main.gold.recent", str(TOTALS))
        fake.external[str(ORDERS), "UPSTREAM"] = [{"external_metadata_info": {"name": "tills"}}]
        yield fake


def connector(fake, **settings):
    reach = {"endpoint": fake.url, "warehouse_id": WAREHOUSE, "token": fake.secret, "retries": 0}
    return DatabricksConnector(DatabricksSettings(**reach | settings))


def test_every_catalog_with_keys_lineage_and_usage(workspace):
    found = connector(workspace, token=None, **CLIENT).extract()
    tables = {table.relation.name: table for table in found.tables}
    assert {name: (table.kind, table.queries) for name, table in tables.items()} == {
        "orders": ("table", 3),
        "totals": ("table", 0),
        "recent": ("view", 0),
    }
    assert [c.name for c in tables["orders"].columns][::30] == ["shop", "c28", "c58"]
    assert tables["orders"].keys == Keys(("no", "shop"))
    assert tables["totals"].keys.foreign == (ForeignKey("of", ("b", "a"), ORDERS, ("no", "shop")),)
    assert tables["recent"].view_sql == "SELECT a FROM main.gold.totals"
    flows = (Flow(ORDERS, TOTALS), Flow(ORDERS, TOTALS, "no", "b"), Flow("tills", ORDERS))
    assert (found.lineage, found.unreadable, found.warnings) == (flows, (), ())
    assert "statement_text" not in workspace.received_text()
    assert "private" not in repr(found)


def test_an_unreadable_catalog_stops_no_other(workspace):
    workspace.denied.add("main")
    found = connector(workspace, catalogs=["hive_metastore", "*"]).extract()
    assert [table.relation for table in found.tables] == [ORDERS]
    assert [each.database for each in found.unreadable] == ["hive_metastore", "main"]


def test_system_tables_and_scopes_fail_alone(workspace):
    workspace.denied.add("system.access")
    workspace.has_rest_scope = False
    with pytest.raises(Refused, match="name them in `catalogs`"):
        connector(workspace).extract()
    found = connector(workspace, catalogs=["Main"], schemas=["Gold"]).extract()
    assert [table.queries for table in found.tables] == [None, None]
    assert {warning.partition(":")[0] for warning in found.warnings} == {
        f"could not read {what}"
        for what in ("query usage", "table lineage", "column lineage", "external lineage")
    }


def test_a_workspace_that_stops_answering_gives_no_partial_result(workspace):
    workspace.faults.fail_reads = "column_lineage"
    with pytest.raises(Unavailable):
        connector(workspace).extract()


def test_the_connection_test_starts_no_warehouse(workspace):
    assert connector(workspace).check().ok
    assert connector(workspace, token="other").check().reach is Reach.UNAUTHORIZED
    assert "no SQL warehouse" in connector(workspace, warehouse_id="ffff").check().message
    assert not workspace.executions
