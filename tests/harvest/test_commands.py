"""The harvest commands as a person runs them, from a real Postgres to a catalog."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from tests.cli.conftest import cli  # noqa: F401
from tests.connectors.conftest import database, postgres  # noqa: F401
from tests.servers.openmetadata import HARNESS
from tests.servers.openmetadata.fake import FakeOpenMetadata
from tests.servers.view import Edge, Place

pytestmark = pytest.mark.live

SHOP = """
CREATE SCHEMA "Sales";
CREATE TABLE customers (id bigint PRIMARY KEY, "Full Name" text, ssn text, tags text[]);
COMMENT ON TABLE customers IS 'Who buys.';
CREATE TABLE "Sales".orders (id int PRIMARY KEY, customer_id bigint REFERENCES customers, total numeric(9,2));
CREATE VIEW "Sales".spend AS
  SELECT upper(c."Full Name") AS who, sum(o.total) AS spent
  FROM customers c JOIN "Sales".orders o ON o.customer_id = c.id GROUP BY 1;
"""  # noqa: E501
APPROVE = ("harvest", "approve", "model", "--all", "--role", "catalog_reader")
FIRST = ("--domain", "sales", "--product", "trade", "--withhold", "ssn")


@pytest.fixture
def run(cli, database):  # noqa: F811
    database.run(SHOP)

    def succeeding(*arguments):
        result = cli(*arguments)
        assert result.status == 0, result.err
        return result.out

    succeeding("init", "--empty", "model")
    return succeeding


def settle(**settings):
    file = Path("model/provisa.yaml")
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | settings))


def test_from_a_url_to_openmetadata_with_the_lineage_of_a_view(run, database):  # noqa: F811
    promote = ("harvest", "promote", "model", "--from", database.url, "--source", "shop")
    with FakeOpenMetadata() as fake, closing(HARNESS.view(Place(fake.settings(), "acme"))) as view:
        settle(**fake.settings())

        def published():
            run("publish", "model")
            return {t.name: [c.name for c in t.columns] for t in view.tables()}

        run(*promote)
        assert published() == {}
        run(*APPROVE, *FIRST)
        approved = published()
        assert approved == {
            "shop.public.customers": ["id", "Full Name", "tags"],
            "shop.Sales.orders": ["id", "customer_id", "total"],
            "shop.Sales.spend": ["who", "spent"],
        }
        assert set(view.lineage()) == {
            Edge("shop.public.customers", "Full Name", "shop.Sales.spend", "who"),
            Edge("shop.Sales.orders", "total", "shop.Sales.spend", "spent"),
        }
        assert set(view.relationships()) == {("shop.Sales.orders", "shop.public.customers")}
        assert "Who buys." in view.text()

        database.run("ALTER TABLE customers ADD salary int")
        assert "+ shop.public.customers.salary: new column" in run(*promote)
        assert published() == approved
        assert "salary" not in view.text()
        run(*APPROVE)
        assert published()["shop.public.customers"] == ["id", "Full Name", "tags", "salary"]
        assert "ssn" not in view.text()


def test_a_connection_is_extracted_compared_and_promoted(run, database, monkeypatch):  # noqa: F811
    settle(connections=[{"id": "shop", "kind": "postgres", "url": "${env:SHOP_URL}"}])
    run("validate", "model")
    monkeypatch.setenv("SHOP_URL", database.url)
    assert "snapshot 1 of shop: 3 tables with 9 columns" in run("harvest", "extract", "model")
    database.run(
        "ALTER TABLE customers RENAME ssn TO tax_id; ALTER TABLE customers DROP tags;"
        'ALTER TABLE "Sales".orders ALTER id TYPE bigint; CREATE TABLE notes (body text)'
    )
    run("harvest", "extract", "model", "--connection", "shop", "--name", "after")
    assert run("harvest", "diff", "model").splitlines()[1:] == [
        "~ Sales.orders.id: retyped from integer to bigint",
        "> public.customers.tax_id: renamed from ssn",
        "- public.customers.tags: removed (text[])",
        "+ public.notes: added",
        "1 added, 1 removed, 1 renamed, 1 retyped.",
    ]
    run("harvest", "promote", "model", "--snapshot", "1", "--table", "public.*")
    waiting = json.loads(run("harvest", "approve", "model", "--list", "--json"))["tables"]
    assert [(t["name"], len(t["columns"])) for t in waiting] == [("shop.public.customers", 4)]


def test_extracting_by_url_needs_no_settings_store_or_dagster(database, tmp_path):  # noqa: F811
    database.run(SHOP)
    program = (
        "import sys; from provisa_dagster.cli.main import main; status = main(sys.argv[1:]);"
        "assert not {'dagster', 'sqlalchemy'} & set(sys.modules); sys.exit(status)"
    )
    command = [sys.executable, "-c", program, "harvest", "extract", database.url, "--json"]
    tables = json.loads(subprocess.check_output(command, cwd=tmp_path))["tables"]
    columns = {
        (t["schema"], t["name"]): [(c["name"], c["type"]) for c in t["columns"]] for t in tables
    }
    assert columns["Sales", "spend"] == [("who", "text"), ("spent", "numeric")]
    assert len(columns) == 3
    assert not list(tmp_path.iterdir())


def test_a_failure_names_its_cause_and_never_the_password(cli, database):  # noqa: F811
    empty = cli("harvest", "extract", database.url)
    assert (empty.status, empty.out) == (1, "")
    assert "no table was found" in empty.err
    stranger = f"postgresql://nobody:hunter2-secret@{database.url.rpartition('@')[2]}"
    refused = cli("harvest", "extract", stranger)
    assert refused.status == 1
    assert "nobody" in refused.err and "hunter2" not in refused.err
