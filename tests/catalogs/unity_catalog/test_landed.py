"""Keys, comments and tags on landed tables."""

import pytest

from tests.conformance.shop import CUSTOMERS, MARKER, ORDERS, STORES
from tests.publishing import about, succeeded, warnings_of
from tests.servers.harness import ROLE
from tests.servers.unity_catalog.view import ticked

LANDED = "unity_catalog-landed"


@pytest.fixture(autouse=True)
def opted_in(unity):
    unity.target["landed"] = {"role": ROLE}
    unity.view.prepare(unity.model)


def keys(unity, table):
    held = unity.landed(table).keys.values()
    return sorted((key.columns, key.parent[2] if key.parent else "") for key in held)


def name_of(unity, table):
    return ticked(unity.view.landed_name(unity.model, unity.model.table(table)))


def test_tables_in_a_product_or_not_get_their_keys_comments_and_tags_once(unity):
    del unity.model.table(STORES)["product_id"]
    planned = [each for target in unity.plan()["targets"] for each in target["sql"]]
    assert sorted(unity.ddl_of_a_publish()) == sorted(planned)
    assert keys(unity, ORDERS) == [(["buyer_id"], "shop-db__public__customers"), (["id"], "")]
    stores, customers = unity.landed(STORES), unity.landed(CUSTOMERS)
    assert (stores.comment, stores.tags) == (
        "Our branches.",
        {"provisa_governance_audited": "true"},
    )
    assert customers.column("loyalty_tier").comment == "Gold, silver or bronze."
    assert "provisa_governance_pii" in customers.column("loyalty_tier").tags
    assert MARKER not in unity.fake.received_text()
    assert unity.ddl_of_a_publish() == []


def test_what_the_role_loses_is_taken_off(unity):
    unity.publish()
    unity.model.hide(CUSTOMERS, "loyalty_tier")
    unity.model.hide(ORDERS, "buyer_id")
    unity.publish()
    tier = unity.landed(CUSTOMERS).column("loyalty_tier")
    assert (tier.comment, tier.tags) == (None, {})
    assert keys(unity, ORDERS) == [(["id"], "")]


def test_a_primary_key_changes_although_our_foreign_key_refers_to_it(unity):
    unity.publish()
    unity.model.column(CUSTOMERS, "email")["is_primary_key"] = True
    assert about(warnings_of(unity.publish()), "placed_by")
    assert keys(unity, CUSTOMERS) == [(["id", "email"], "")]
    assert keys(unity, ORDERS) == [(["id"], "")]


def test_other_peoples_keys_comments_and_tags_outlive_a_publish_and_a_retirement(unity):
    del unity.model.table(STORES)["description"]
    stores = name_of(unity, STORES)
    for statement in (
        f"ALTER TABLE {stores} ALTER COLUMN city SET NOT NULL",
        f"ALTER TABLE {stores} ADD CONSTRAINT by_city PRIMARY KEY (city)",
        f"ALTER TABLE {stores} SET TAGS ('checked' = 'yes')",
        f"COMMENT ON TABLE {stores} IS 'Theirs.'",
    ):
        unity.view.sql(statement)
    theirs = unity.fake.save().table(
        ("main", f"org_{unity.org_id}_replicas", stores.split("`")[-2])
    )
    assert "keeps its own primary key" in about(warnings_of(unity.publish()), STORES)[0]
    succeeded(unity.retire(LANDED))
    assert unity.landed(STORES) == theirs
    assert keys(unity, ORDERS) == keys(unity, CUSTOMERS) == []


def test_a_lost_store_still_finds_our_keys_and_tags(unity):
    unity.publish()
    unity.lose_store()
    assert "comments" in about(warnings_of(succeeded(unity.retire(LANDED))), STORES)[0]
    for table in (CUSTOMERS, ORDERS, STORES):
        held = unity.landed(table)
        assert (held.keys, held.tags, held.properties) == ({}, {}, {})


def test_a_missing_table_and_a_refused_key_are_named_and_cost_no_other(unity):
    absent = unity.model.add_table("returns")
    del unity.model.table(absent)["product_id"]
    unity.view.prepare = lambda model: None
    unity.landed(STORES).has_nulls = True
    errors = unity.try_publish().errors
    (missing,), (refused,) = about(errors, absent), about(errors, STORES)
    assert "land it" in missing
    assert "NOT_NULL_VIOLATION" in refused
    assert unity.landed(STORES).comment == "Our branches."
    assert len(keys(unity, ORDERS)) == 2
