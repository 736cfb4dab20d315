import json
from datetime import UTC, datetime

import pytest

from provisa_dagster.model.document import Document
from provisa_dagster.model.members import with_members
from provisa_dagster.model.types import MaskEntry, ViewMetrics
from provisa_dagster.problems import BadInput, Place
from provisa_dagster.sources.open import open_source
from tests.model.shop import ORDERS, as_yaml, column, load, load_text, role, shop, table


def test_the_provisa_demo(shared):
    model = open_source(str(shared("inputs/provisa-demo.yaml"))).load()
    expected = json.loads(shared("inputs/provisa-demo.expected.json").read_text())
    assert (model.org, len(model.relationships), model.warnings) == ("default", 19, ())
    assert {
        name: (each.alias, {c.name: c.data_type for c in each.columns})
        for name, each in model.tables.items()
        if each.exported
    } == {name: (each["alias"], each["columns"]) for name, each in expected["tables"].items()}
    assert [(c.type, c.results_table) for c in model.checks] == [
        (each["type"], each["results_table"]) for each in expected["assertions"]
    ]
    assert model.products["pet_health"].owner_role == "org_admin"


def test_views_topics_and_profiles_become_tables():
    profile = {"source_id": "erp", "domain_id": "sales", "profile_of": "orders", "kind": "drift"}
    view = {"id": "big-orders", "sql": "SELECT 1", "domain_id": "sales", "product_id": "trade"}
    model = load(
        tables=[table("orders"), profile],
        views=[{**view, "columns": [column("id")]}],
        kafka_sources=[{"id": "bus", "topics": [{"id": "new-orders", "columns": ["id"]}]}],
    )
    _, drift, view, topic = model.tables.values()
    assert drift.observes == ORDERS
    assert (view.name, view.view_sql) == ("__derived__.views.view_big_orders", "SELECT 1")
    assert (topic.name, topic.domain) == ("bus.default.new_orders", "support")
    assert topic.columns[0].visible_to == ("org_admin", "analyst")
    assert model.sources["bus"].type == "kafka"


def test_older_spellings():
    old = column("c", mask_type="regex", mask_pattern="x", unmasked_to=["senior"])
    orders = load(tables=[table("orders", old, data_product=True)]).tables[ORDERS]
    assert orders.columns[0].masks == (MaskEntry(("senior",), None), MaskEntry(("*",), "regex"))
    assert (orders.exported, orders.product) == (True, None)


def test_without_domains_every_role_reaches_the_one_domain():
    model = load(naming={"use_domains": False}, domains=[], roles=[role("clerk")])
    assert model.tables[ORDERS].domain == model.products["trade"].domain == "default"
    assert model.roles["clerk"].domain_access == ("default",)


def test_roles_say_where_they_come_from():
    grants = column("c", ["region__emea", "modeler"])
    model = load(derived_roles=[{"attribute": "region"}], tables=[table("orders", grants)])
    assert model.roles["region__emea"].derived
    assert model.role("region__apac").derived
    assert model.role("regional") is None
    assert (model.roles["modeler"].named, model.roles["sandbox"].named) == (True, False)
    assert (model.roles["clerk"].declared, model.roles["modeler"].declared) == (True, False)


def test_a_metric_view_stays_structured():
    spec = {"metrics": ["revenue"], "dimensions": ["id"], "filters": ["total > 0"]}
    model = load(
        metrics=[{"name": "revenue", "expression": "SUM(orders.total)"}],
        tables=[table("orders", view_metrics=spec)],
    )
    assert model.tables[ORDERS].view_metrics == ViewMetrics(("revenue",), ("id",), ("total > 0",))


def test_values_are_typed_as_their_author_meant():
    text = as_yaml({k: v for k, v in shop().items() if k != "data_products"})
    product = load_text(
        f"""{text}data_products:
- {{id: p, domain_id: sales, name: 2024, version: 1.10, publish: yes, custom_properties:
    {{tier: 1, rate: 0.5, v: 1.10, zip: 007, land: NO, paid: no, text: "1", l: [true, ~]}}}}
"""
    ).products["p"]
    assert (product.name, product.version, product.publish) == ("2024", "1.10", True)
    assert json.dumps(product.custom_properties) == (
        '{"tier": 1, "rate": 0.5, "v": "1.10", "zip": "007", "land": "NO", "paid": false, '
        '"text": "1", "l": [true, null]}'
    )


def test_contracts_become_checks():
    soda = """
dataset: provisa/sales/orders
filter: day = ${var.day}
columns:
- name: total
  checks:
  - invalid: {valid_values: [no, "1"], threshold: {level: warn, must_be: 0.90}}
"""
    kwargs = {"column_A": "id", "column_B": "total", "mostly": 1}
    suite = {
        "meta": {"dataset": "provisa/sales/orders"},
        "expectations": [{"type": "pair", "kwargs": kwargs}],
    }
    model = load(
        sources=[
            *shop()["sources"],
            {"id": "so-da", "type": "soda"},
            {"id": "gx", "type": "great_expectations"},
        ],
        tables=[
            table("orders", product_id="trade"),
            table("scans", source_id="so-da", dq_contract=soda),
            table("runs", source_id="gx", dq_contract=json.dumps(suite)),
        ],
    )
    invalid, pair = model.checks
    assert (invalid.table, invalid.column, invalid.severity) == (ORDERS, "total", "warn")
    threshold = {"level": "warn", "must_be": 0.9}
    assert invalid.body == {"valid_values": ["no", "1"], "threshold": threshold}
    assert invalid.context == {"filter": "day = ${var.day}"}
    assert (pair.column, pair.body, model.warnings) == (None, kwargs, ())
    results = model.tables["so-da.public.scans_so_da_dq"]
    assert (results.alias, results.product, len(results.columns)) == ("scans", "trade", 16)


def test_what_export_does_not_use_is_neither_resolved_nor_kept():
    mask = {"to": ["*"], "mask": {"type": "regex", "pattern": "CANARY${1:2}"}}
    model = load(
        sources=[
            {"id": "erp", "type": "mysql", "password": "CANARY${UNSET}", "database": "CANARY"}
        ],
        tables=[table("orders", column("c", masks=[mask]), view_sql="SELECT '${secret:k}'")],
        rls_rules=[{"role_id": "clerk", "table_id": "orders", "filter": "CANARY = ${user:id}"}],
        federation_engine_url="snowflake://CANARY:${UNSET}@account",
        catalogs=[{"id": "${UNSET}"}],
    )
    assert "CANARY" not in repr(vars(model))
    assert model.engine_url.get_secret_value() == "snowflake://CANARY:${UNSET}@account"
    assert model.settings.data == {"catalogs": [{"id": "${UNSET}"}]}


def test_org_and_engine(monkeypatch):
    monkeypatch.setenv("PROVISA_ENGINE", "bigquery")
    monkeypatch.setenv("TTL", "0")
    tables = [table("orders", description="Of ${scope:ORG}", cache_ttl="${env:TTL}")]
    text = as_yaml(
        shop(control_plane={"org_id": "acme"}, federation_engine="duckdb", tables=tables)
    )
    assert (load_text(text).org, load_text(text).engine_kind) == ("acme", "bigquery")
    orders = load_text(text, org="other").tables[ORDERS]
    assert (orders.description, orders.cache_ttl) == ("Of other", 0)


def test_keys_of_other_parts_of_provisa_are_ignored_quietly():
    keys = """ai_endpoints ai_models auth cache cdc_consumer_group_id discovery encryption
        event_triggers federation_engine_host federation_engine_port functions webhooks
        govdata_sources graphql_remote hot_tables materialize_store_url materialized_views nl
        node_role observability platform regions replication row_materialize scheduled_triggers
        secrets security server stores trino vector_models warm_tables multitenancy"""
    assert load(**dict.fromkeys(keys.split(), "${UNSET}")).warnings == ()


@pytest.mark.parametrize(
    "expiry", [{"expires_on": "2030-01-31"}, {"expiry": "2030-02-01T01:00:00+01:00"}]
)
def test_members_from_a_settings_file(expiry):
    written = {"members": [{"id": "desk", "roles": ["clerk"], **expiry}]}
    [member] = with_members(load(), Document.of(written, Place("settings"))).members
    assert member.in_force(datetime(2030, 1, 31, 23, 59, tzinfo=UTC))
    assert not member.in_force(datetime(2030, 2, 1, tzinfo=UTC))


def test_members_from_a_settings_file_are_validated():
    written = Document.of({"members": [{"id": "desk", "roles": ["clerc"]}]}, Place("settings"))
    with pytest.raises(BadInput, match=r"settings: members\[0\].roles\[0\]: .* mean 'clerk'"):
        with_members(load(), written)


@pytest.mark.parametrize(
    "parts",
    [
        ("orderlines",),
        ("order_lines",),
        ("Web_Shop", "lines"),
        ("public", "lines"),
        ("erp", "public", "order_lines"),
        ("org_default__erp", "public", "order_lines"),
    ],
)
def test_names_in_view_sql(parts):
    model = load(tables=[table("orderLines", alias="Lines", domain_id="web-shop"), table("orders")])
    assert [each.table for each in model.table_index.find(parts)] == ["orderLines"]
