import shutil
from pathlib import Path

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.connectors.dbt.connector import DbtConnector
from provisa_dagster.connectors.dbt.settings import DbtSettings
from provisa_dagster.connectors.urls import connector_for
from provisa_dagster.transport.failures import Refused, Unavailable
from tests.servers.fake import FakeServer, Refusal, Response, route

RECORDED = Path(__file__).parent / "artifacts"


@pytest.fixture
def target(tmp_path):
    return Path(shutil.copytree(RECORDED, tmp_path / "target"))


def extract(folder):
    return connector_for(str(folder)).extract()


def test_tables_have_their_built_names_and_columns():
    found = extract(RECORDED)
    tables = {str(table.relation): table for table in found.tables}
    assert {name: (table.origin, table.kind) for name, table in tables.items()} == {
        "shop.public.raw_sales": ("source", "table"),
        "shop.marts.countries": ("seed", "table"),
        "shop.marts.history": ("snapshot", "table"),
        "shop.marts.fct_orders": ("model", "table"),
        "shop.marts.by_country": ("model", "view"),
        "shop.marts.unbuilt": ("model", "view"),
    }
    orders = tables["shop.marts.fct_orders"]
    assert (orders.comment, orders.keys.primary) == ("One row an order.", ("id",))
    assert [(c.name, c.type, c.comment) for c in orders.columns] == [
        ("id", "integer", "The order's number."),
        ("country", "text", None),
        ("status", "text", None),
        ("amount", "numeric(10,2)", None),
    ]
    assert '"shop"."marts"."fct_orders"' in tables["shop.marts.by_country"].view_sql
    assert tables["shop.marts.by_country"].keys.primary == ()
    assert [each.name for each in found.unreadable] == ["unbuilt"]
    assert (found.source_type, found.warnings) == ("postgresql", ())


def test_lineage_bridges_an_ephemeral_model():
    assert {(flow.source.name, flow.target.name) for flow in extract(RECORDED).lineage} == {
        ("raw_sales", "fct_orders"),
        ("countries", "history"),
        ("countries", "by_country"),
        ("fct_orders", "by_country"),
        ("fct_orders", "unbuilt"),
    }


def test_results_name_their_own_table_and_no_value():
    tests = extract(RECORDED).tests
    assert {(t.relation.name, t.column, t.name, t.status, t.failures) for t in tests} == {
        ("fct_orders", "id", "unique on id", "pass", 0),
        ("fct_orders", "id", "not_null on id", "pass", 0),
        ("fct_orders", "status", "accepted_values on status", "warn", 1),
        ("fct_orders", "country", "relationships on country", "pass", 0),
        ("by_country", "total", "unique on total", "fail", 1),
        ("by_country", None, "no_refunds", "pass", 0),
        ("unbuilt", "missing", "not_null on missing", None, None),
    }
    assert len({test.id for test in tests}) == 7
    assert all(test.at.tzinfo for test in tests if test.status)
    assert "embargoed" not in repr(tests)


def test_results_that_generating_docs_overwrote_are_not_passes(target):
    (target / "run_results_after_docs.json").replace(target / "run_results.json")
    found = extract(target)
    assert {test.status for test in found.tests} == {None}
    assert "before `dbt docs generate` overwrites it" in found.warnings[0]


def test_without_a_catalog_no_column_is_gone(target):
    (target / "catalog.json").unlink()
    assert len(extract(target).unreadable) == 6


@pytest.mark.parametrize("name", ["manifest.json", "catalog.json", "run_results.json"])
@pytest.mark.parametrize("content", ["", '{"metadata": {', "[]", "{}", "<html>Sign in</html>"])
def test_a_damaged_file_is_named(target, name, content):
    (target / name).write_text(content)
    with pytest.raises(Refused, match=f"{name} is not as dbt writes it"):
        extract(target)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_powershell_saved_reads_the_same(target, encoding):
    manifest = target / "manifest.json"
    manifest.write_text(manifest.read_text(), encoding)
    assert extract(target) == extract(RECORDED)


class FileServer(FakeServer):
    def empty_state(self):
        return {file.name: file.read_bytes() for file in RECORDED.iterdir()}

    @route("GET", "/latest/{name}")
    def file(self, request, name):
        if name not in self.state:
            raise Refusal(404, "no such file")
        return Response(200, self.state[name])


def test_over_http_a_missing_file_differs_from_one_that_cannot_be_read():
    with FileServer() as server:
        place = {"endpoint": f"{server.url}/latest", "retries": 0}
        connector = DbtConnector(DbtSettings(**place, token=server.secret))
        assert connector.extract() == extract(RECORDED)
        assert DbtConnector(DbtSettings(**place)).check().reach is Reach.UNAUTHORIZED
        del server.state["run_results.json"]
        assert {test.status for test in connector.extract().tests} == {None}
        server.faults.fail_reads = "catalog.json"
        with pytest.raises(Unavailable):
            connector.extract()


@pytest.mark.live
def test_in_azurite(azurite, entra, target):
    (target / "run_results.json").unlink()
    azurite.upload("dbt", target, "prod/")
    settings = DbtSettings(**azurite.settings, **entra.principal, container="dbt", prefix="prod")
    assert DbtConnector(settings).extract() == extract(target)
