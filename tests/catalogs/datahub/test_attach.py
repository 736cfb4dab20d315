"""Annotating tables that another account ingested in upper case."""

import json

import pytest

from provisa_dagster.catalogs.attach import INGESTED_COLUMNS_STAY
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, column
from tests.publishing import about, succeeded, warnings_of
from tests.servers.datahub.view import field_urn

TABLES = (CUSTOMERS, ORDERS, STORES)
CRAWLED = ("schemaMetadata", "datasetProperties", "status")
THEIR_TAG = {"tag": "urn:li:tag:reviewed"}


def ingested(table, spell=str.upper):
    name = spell(f"shop.{table.partition('.')[2]}")
    return f"urn:li:dataset:(urn:li:dataPlatform:postgres,eu.{name},PROD)"


def crawl(catalog, table, spell=str.upper, path=str.upper):
    fields = [
        {
            "fieldPath": path(each["name"]),
            "nativeDataType": "TEXT",
            "type": {"type": {"com.linkedin.schema.StringType": {}}},
        }
        for each in catalog.model.table(table)["columns"]
        if "canary" not in each["name"]
    ]
    schema = {
        "schemaName": "crawled",
        "platform": "urn:li:dataPlatform:postgres",
        "version": 0,
        "hash": "",
        "platformSchema": {"com.linkedin.schema.MySqlDDL": {"tableSchema": ""}},
        "fields": fields,
    }
    catalog.view.put(
        ingested(table, spell),
        schemaMetadata=schema,
        datasetProperties={"description": "From the database."},
        status={"removed": False},
    )


def attach(catalog):
    (target,) = catalog.settings["metadata_export"]["targets"]
    target["attach"] = {"shop-db": {"service": "eu", "database": "shop"}}
    return catalog


@pytest.fixture
def attached(datahub):
    for table in TABLES:
        crawl(datahub, table)
    return attach(datahub)


def held(catalog, table, spell=str.upper):
    return catalog.view.aspects(ingested(table, spell))


def said(catalog, table, spell=str.upper):
    """The aspects that say anything."""
    aspects = held(catalog, table, spell).items()
    return {name: value for name, value in aspects if any(v != [] for v in value.values())}


def edited_fields(catalog, table):
    fields = held(catalog, table)["editableSchemaMetadata"]["editableSchemaFieldInfo"]
    return {field["fieldPath"]: field for field in fields}


def tags(holder):
    return sorted(entry["tag"].rpartition(".")[2] for entry in holder["globalTags"]["tags"])


def test_annotations_land_outlast_a_crawl_and_go_when_the_table_is_withheld(attached):
    theirs = [{"fieldPath": "EMAIL", "globalTags": {"tags": [THEIR_TAG]}}]
    attached.view.put(
        ingested(CUSTOMERS),
        globalTags={"tags": [THEIR_TAG]},
        editableSchemaMetadata={"editableSchemaFieldInfo": theirs},
    )
    before = said(attached, CUSTOMERS)
    attached.publish()
    for table in TABLES:
        crawl(attached, table)
    attached.fake.forget_requests()
    attached.publish()
    assert attached.fake.writes == []

    view = attached.view.urn_of(TOTALS)
    datasets = {urn for urn in attached.fake.state if urn.startswith("urn:li:dataset:")}
    assert datasets == {view, *map(ingested, TABLES)}
    customers, fields = held(attached, CUSTOMERS), edited_fields(attached, CUSTOMERS)
    assert [customers[name] for name in CRAWLED] == [before[name] for name in CRAWLED]
    assert customers["editableDatasetProperties"] == {
        "description": "People who have bought from us."
    }
    assert fields["LOYALTY_TIER"]["description"] == "Gold, silver or bronze."
    assert tags(fields["LOYALTY_TIER"]) == ["audited", "pii"]
    assert tags(fields["EMAIL"]) == ["masked", "urn:li:tag:reviewed"]
    assert tags(held(attached, ORDERS)) == ["rls_restricted"]
    (term,) = fields["LOYALTY_TIER"]["glossaryTerms"]["terms"]
    assert attached.view.aspects(term["urn"])["glossaryTermInfo"]["name"] == "loyalty tier"
    assert dict(attached.view.products())["outlets"] == {"eu.SHOP.PUBLIC.STORES"}
    edges = attached.view.aspects(view)["upstreamLineage"]["fineGrainedLineages"]
    assert [field_urn(ingested(CUSTOMERS), "LOYALTY_TIER")] in [e["upstreams"] for e in edges]

    orders = held(attached, ORDERS)
    attached.model.hide(CUSTOMERS)
    attached.publish()
    assert said(attached, CUSTOMERS) == before
    assert held(attached, ORDERS) == orders
    assert "customers" not in attached.text()


def test_a_withheld_column_loses_only_our_annotations(attached):
    attached.publish()
    attached.model.hide(CUSTOMERS, "loyalty_tier")
    attached.publish()
    assert sorted(edited_fields(attached, CUSTOMERS)) == ["BIRTH_YEAR", "EMAIL", "ID"]
    assert len(held(attached, CUSTOMERS)["schemaMetadata"]["fields"]) == 4


def test_annotations_are_found_and_removed_without_the_store(attached):
    before = said(attached, STORES)
    attached.publish()
    crawl(attached, STORES)
    attached.lose_store()
    succeeded(attached.retire())
    assert said(attached, STORES) == before


def test_our_description_changes_until_a_steward_writes_one(attached):
    attached.publish()
    attached.model.table(STORES)["description"] = "Where we sell."
    attached.publish()
    assert held(attached, STORES)["editableDatasetProperties"]["description"] == "Where we sell."
    attached.view.put(ingested(STORES), editableDatasetProperties={"description": "Theirs."})
    assert "edited in DataHub" in about(warnings_of(attached.publish()), STORES)[0]
    succeeded(attached.retire())
    assert held(attached, STORES)["editableDatasetProperties"]["description"] == "Theirs."


def test_what_the_catalog_lacks_is_named_by_check_and_publish_and_never_created(attached):
    attached.view.delete(ingested(ORDERS))
    attached.model.table(STORES)["columns"].append(column("opened_on"))
    (health,) = attached.check().values()
    assert health.ok
    assert health.warnings[0] == INGESTED_COLUMNS_STAY
    lacking = dict(warning.split(": ", 1) for warning in health.warnings[1:])
    assert lacking.keys() == {ORDERS, STORES}
    assert "eu.shop.public.orders" in lacking[ORDERS]
    assert "column opened_on" in lacking[STORES]

    report = attached.try_publish()
    assert [error.asset for error in report.errors] == [ORDERS]
    assert "column opened_on" in about(warnings_of(report), STORES)[0]
    assert ORDERS in about(warnings_of(report), TOTALS)[0]
    assert sorted(edited_fields(attached, STORES)) == ["CITY", "ID"]
    assert "orders" not in json.dumps(attached.fake.state).lower()


def test_two_spellings_are_refused_until_one_is_exact_and_the_other_is_then_left(attached):
    before = said(attached, STORES)
    attached.publish()
    crawl(attached, STORES, str.title)
    assert "only by case" in about(attached.try_publish().errors, STORES)[0]
    crawl(attached, STORES, str.lower)
    attached.publish()
    assert "editableDatasetProperties" in said(attached, STORES, str.lower)
    assert said(attached, STORES) == before


def test_two_tables_never_share_one_dataset(attached):
    attached.model.add_table("Stores")
    (error,) = attached.try_publish().errors
    assert "the same dataset" in error.message


def test_a_typed_field_path_is_matched_by_its_name(attached):
    crawl(attached, STORES, path="[version=2.0].[type=string].{}".format)
    attached.publish()
    city = edited_fields(attached, STORES)["[version=2.0].[type=string].city"]
    assert city["description"] == "The city of the record."


def test_a_table_that_the_index_has_lost_is_still_annotated(attached):
    attached.publish()
    attached.fake.indexed = {}
    attached.model.table(STORES)["description"] = "Where we sell."
    attached.publish()
    assert held(attached, STORES)["editableDatasetProperties"]["description"] == "Where we sell."


def test_two_orgs_annotate_one_table_apart(attached):
    attached.publish()
    ours = said(attached, STORES)
    neighbour = attach(attached.neighbour())
    neighbour.publish()
    assert tags(held(attached, STORES)) == ["audited", "audited"]
    succeeded(neighbour.retire())
    neighbour.view.close()
    assert said(attached, STORES) == ours


def test_attaching_a_published_source_retires_our_copies(datahub):
    datahub.publish()
    for table in TABLES:
        crawl(datahub, table)
    attach(datahub).publish()
    assert datahub.names() == [TOTALS]
