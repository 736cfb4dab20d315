import hashlib
from dataclasses import astuple

import pytest

from tests.snapshot.models import table, view

SOURCES = [
    {"id": "db", "type": "postgresql"},
    {"id": "the-lake", "type": "iceberg"},
    {"id": "bq", "type": "bigquery", "database": "analytics"},
]
REPLICA = table("t", "a")
IN_PLACE = table("t", "a", source_id="the-lake")
ON_BIGQUERY = table("t", "a", source_id="bq")
PLAIN = view("t", "SELECT 1 AS a", "a")
STORED = PLAIN | {"materialize": True}


@pytest.mark.parametrize(
    ("engine", "written", "wanted"),
    [
        ("snowflake", REPLICA, (None, "org_default_export", "db__s__t", "view", "replica")),
        ("bigquery", REPLICA, (None, "org_default_export", "db__s__t", "view", "replica")),
        ("databricks", REPLICA, (None, "org_default_replicas", "db__s__t", "table", "replica")),
        ("snowflake", IN_PLACE, (None, "s", "t", "table", "iceberg")),
        ("databricks", IN_PLACE, ("the_lake", "s", "t", "table", "iceberg")),
        ("bigquery", ON_BIGQUERY, ("analytics", "s", "t", "table", "bigquery")),
        ("snowflake", ON_BIGQUERY, (None, "org_default_export", "bq__s__t", "view", "replica")),
        ("snowflake", STORED, (None, "org_default_mv_cache", "mv_t", "table", "materialized")),
    ],
)
def test_where_the_engine_keeps_a_table(build, engine, written, wanted):
    [found] = build(written, sources=SOURCES, federation_engine=engine).snapshot.tables
    assert astuple(found.address) == (engine, *wanted)


def test_only_a_bigquery_source_has_an_address_without_a_warehouse_engine(build):
    assert build(REPLICA).snapshot.tables[0].address is None
    assert build(ON_BIGQUERY, sources=SOURCES).snapshot.tables[0].address.database == "analytics"


def test_a_plain_view_has_no_address(build):
    assert build(PLAIN, federation_engine="snowflake").snapshot.tables[0].address is None


def test_a_long_replica_name_is_cut_and_hashed(build):
    [found] = build(table("x" * 60, "a"), federation_engine="snowflake").snapshot.tables
    whole = "db__s__" + "x" * 60
    assert found.address.name == f"{whole[:45]}__{hashlib.sha256(whole.encode()).hexdigest()[:16]}"


@pytest.mark.parametrize(
    ("base_url", "origin"),
    [
        ("", "https://cloud.provisa.dev"),
        ("http://127.0.0.1:3000", "https://cloud.provisa.dev"),
        ("http://[::1]", "https://cloud.provisa.dev"),
        ("https://user:secret@app.example.com:8443/home", "https://acme.example.com:8443"),
        ("http://intranet", "http://intranet"),
        ("http://192.0.2.7", "http://192.0.2.7"),
    ],
)
def test_the_link_to_a_product(build, base_url, origin):
    [product] = build(REPLICA, default_org_id="acme", mail={"base_url": base_url}).snapshot.products
    assert product.documentation_url == f"{origin}/data-products?product=sales_data"
