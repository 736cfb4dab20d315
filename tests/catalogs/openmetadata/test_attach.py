"""Annotating tables that the catalog ingested by itself."""

import pytest

from provisa_dagster.catalogs.attach import INGESTED_COLUMNS_STAY
from tests.catalogs.openmetadata.conftest import with_either_token
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS
from tests.publishing import about, succeeded, warnings_of
from tests.servers.openmetadata.fake import CRAWLER, STEWARD
from tests.servers.openmetadata.view import TABLE_FIELDS

COLUMNS = {
    "CUSTOMERS": "ID EMAIL LOYALTY_TIER BIRTH_YEAR PASSPORT",
    "ORDERS": "ID BUYER_ID AMOUNT",
    "STORES": "ID CITY",
}
COMMENT = "A comment in the warehouse."


def ingest(account, tables=COLUMNS, database="SHOP"):
    schema = account.new_schema("Warehouse", database, "PUBLIC")
    for name, columns in tables.items():
        typed = [{"name": each, "dataType": "NUMBER"} for each in columns.split()]
        typed[0]["description"] = COMMENT
        account.put("tables", name=name, databaseSchema=schema, columns=typed, description=COMMENT)


def ingested(account, name):
    table = account.get("tables", f"Warehouse.SHOP.PUBLIC.{name}", TABLE_FIELDS)
    return {key: value for key, value in table.items() if key not in ("version", "updatedBy")}


def stated(table):
    return {key: value for key, value in table.items() if value}


def labels(holder):
    return sorted(label["tagFQN"].rpartition(".")[2] for label in holder.get("tags", ()))


def shape(table):
    return table["id"], [(each["name"], each["dataType"]) for each in table["columns"]]


@pytest.fixture
def attached(catalog):
    (target,) = catalog.settings["metadata_export"]["targets"]
    target["attach"] = {"shop-db": {"service": "warehouse", "database": "shop"}}
    return catalog


@with_either_token
@pytest.mark.parametrize("other", [CRAWLER, STEWARD], ids=["made_by_a_bot", "made_by_a_person"])
def test_ingested_tables_are_annotated_and_withholding_takes_only_that(attached, sign_in, other):
    crawler, steward = sign_in(other), sign_in(STEWARD)
    ingest(crawler)
    steward.label(ingested(steward, "CUSTOMERS"), "/columns/1", steward.new_tag("reviewed"))
    before = {name: ingested(crawler, name) for name in COLUMNS}

    attached.publish()
    ingest(crawler)
    attached.publish()
    now = {name: ingested(crawler, name) for name in COLUMNS}
    customers = now["CUSTOMERS"]
    assert {name: shape(now[name]) for name in now} == {n: shape(before[n]) for n in before}
    assert sorted(table["name"] for table in crawler.listed("tables", include="all")) == [
        *COLUMNS,
        "order_totals",
    ]
    assert customers["description"] == "People who have bought from us."
    assert customers["columns"][2]["description"] == "Gold, silver or bronze."
    assert [labels(column) for column in customers["columns"]] == [
        [],
        ["masked", "reviewed"],
        ["audited", "loyalty tier", "pii"],
        ["visibility_restricted"],
        [],
    ]
    assert labels(now["ORDERS"]) == ["rls_restricted"]
    assert [each["name"] for each in customers["dataProducts"]] == [f"{attached.org_id}_trade"]
    assert ("SHOP.PUBLIC.ORDERS", "AMOUNT", TOTALS, "spent") in attached.view.lineage()
    assert len(crawler.listed("dataContracts")) == 4

    versions = attached.fake.versions()
    attached.publish()
    assert attached.fake.versions() == versions

    attached.model.hide(CUSTOMERS)
    assert about(warnings_of(attached.publish()), CUSTOMERS)
    assert stated(ingested(crawler, "CUSTOMERS")) == stated(before["CUSTOMERS"])
    assert ingested(crawler, "STORES") == now["STORES"]
    assert "CUSTOMERS" not in str(attached.view.lineage()) + str(crawler.listed("dataContracts"))

    attached.lose_store()
    succeeded(attached.retire())
    assert [stated(ingested(crawler, name)) for name in COLUMNS] == [*map(stated, before.values())]
    assert crawler.listed("dataContracts") == []


def test_a_withheld_column_loses_our_annotations_and_stays(attached, steward):
    ingest(steward)
    before = ingested(steward, "CUSTOMERS")["columns"]
    attached.publish()
    attached.model.hide(CUSTOMERS, "loyalty_tier")
    attached.model.hide(CUSTOMERS, "id")
    attached.publish()
    after = ingested(steward, "CUSTOMERS")
    assert (after["columns"][0], after["columns"][2]) == (before[0], before[2])
    assert "loyalty" not in str(after["extension"]).lower()


def test_check_and_publish_name_the_tables_and_columns_that_are_not_there(attached, steward):
    ingest(steward, {"CUSTOMERS": COLUMNS["CUSTOMERS"], "ORDERS": "ID BUYER_ID"})
    (health,) = attached.check().values()
    assert health.ok
    assert [warning.partition(":")[0] for warning in health.warnings] == ["shop-db", STORES]
    assert INGESTED_COLUMNS_STAY in health.warnings[0]
    assert attached.fake.writes == []

    report = attached.try_publish()
    assert [error.asset for error in report.errors] == [STORES]
    assert "amount" in about(warnings_of(report), ORDERS)[0]
    assert "amount" in about(warnings_of(report), TOTALS)[0]
    assert shape(ingested(steward, "ORDERS"))[1] == [("ID", "NUMBER"), ("BUYER_ID", "NUMBER")]


def test_an_exact_name_wins_and_a_name_in_two_databases_is_refused(attached, steward):
    ingest(steward, COLUMNS | {"stores": "id city"})
    attached.publish()
    assert ingested(steward, "stores")["description"] == "Our branches."
    assert ingested(steward, "STORES")["description"] == COMMENT

    ingest(steward, {"ORDERS": "ID"}, database="ARCHIVE")
    del attached.settings["metadata_export"]["targets"][0]["attach"]["shop-db"]["database"]
    report = attached.try_publish()
    assert "several tables" in about(report.errors, ORDERS)[0]
    assert ingested(steward, "stores")["description"] == "Our branches."


def test_their_domain_and_their_contract_stay(attached, steward):
    ingest(steward)
    stores = ingested(steward, "STORES")
    domain = steward.put("domains", name="Retail", description="Theirs.", domainType="Aggregate")
    steward.patch("tables", stores, "/domains", [{"id": domain["id"], "type": "domain"}])
    contract = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "1", "version": "1"}
    contract |= {"name": "theirs", "status": "active", "schema": [{"name": "STORES"}]}
    query = {"entityId": stores["id"], "entityType": "table"}
    theirs = steward.call("PUT", "dataContracts/odcs", params=query, json=contract)

    warnings = " ".join(about(warnings_of(attached.publish()), STORES))
    assert "Retail" in warnings
    assert "contract" in warnings
    succeeded(attached.retire())
    assert [each["name"] for each in ingested(steward, "STORES")["domains"]] == ["Retail"]
    assert [(x["id"], x["version"]) for x in steward.listed("dataContracts")] == [
        (theirs["id"], 0.1)
    ]


def test_attaching_retires_the_copies_published_before(catalog, steward):
    ingest(steward)
    catalog.publish()
    catalog.settings["metadata_export"]["targets"][0]["attach"] = {
        "shop-db": {"service": "Warehouse"}
    }
    catalog.publish()
    assert catalog.names() == [TOTALS]
    assert {edge.source_table for edge in catalog.view.lineage()} == {
        "SHOP.PUBLIC.CUSTOMERS",
        "SHOP.PUBLIC.ORDERS",
    }
