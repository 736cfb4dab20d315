"""Keys, comments and tags on landed tables."""

import pytest

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.outline import outline_of
from tests.conformance.shop import CUSTOMERS, MARKER, ORDERS, STORES, TOTALS, tag
from tests.publishing import about, succeeded, warnings_of
from tests.servers.harness import ROLE
from tests.servers.snowflake_horizon.view import replica_name


@pytest.fixture
def landing(account):
    """It reconciles landed tables, and shares nothing."""
    account.settings["metadata_export"]["targets"] = [
        {"catalog": "horizon", "landed": {"role": ROLE}}
    ]
    return account


def place(account, table, schema="replicas"):
    name = replica_name(account.model.table(table))
    return "ANALYTICS", f"org_{account.org_id}_{schema}", name


def landed(account, table, schema="replicas"):
    return account.state.relation(place(account, table, schema))


def alter(account, table, action):
    account.fake.run(f"ALTER TABLE {account.view.name(*place(account, table)[1:])} {action}")


def tags(relation):
    return {(column, name[2]): value for (column, name), value in relation.tags.items()}


def keys(relation):
    return sorted(
        (key.columns, key.parent[2] if key.parent else "") for key in relation.keys.values()
    )


def test_it_is_a_target_and_an_asset_of_its_own(account):
    account.target["landed"] = {"role": "steward"}
    assert list(outline_of(account.org_id, OrgLoader(account.org())).providers) == [
        "horizon",
        "horizon-landed",
    ]
    assert all(target.published for target in account.publish().targets)
    assert landed(account, CUSTOMERS).columns[f"{MARKER}_salary"]
    assert MARKER not in account.text()


def test_every_served_table_gets_its_keys_comments_and_tags(landing):
    del landing.model.table(STORES)["product_id"]
    landing.model.table(TOTALS)["materialize"] = True
    draft = landing.model.add_table("unfinished")
    landing.model.table(draft)["draft"] = True
    landing.publish()
    assert landing.state.shares == {}
    assert keys(landed(landing, ORDERS)) == [
        (("buyer_id",), "shop-db__public__customers"),
        (("id",), ""),
    ]
    assert tags(landed(landing, ORDERS, "export")) == {
        ("id", "PRIMARY_KEY"): "1",
        ("buyer_id", "FOREIGN_KEY"): f"{CUSTOMERS}.id",
    }
    for schema in ("replicas", "export"):
        customers, stores = (landed(landing, each, schema) for each in (CUSTOMERS, STORES))
        assert stores.comment.startswith("Our branches.\n")
        assert tags(stores)[None, "AUDITED"] == tags(customers)["loyalty_tier", "PII"] == "true"
        assert customers.columns["loyalty_tier"] == "Gold, silver or bronze."
        assert customers.columns[f"{MARKER}_salary"] == landed(landing, draft, schema).comment == ""
    stored = ("ANALYTICS", f"org_{landing.org_id}_mv_cache", "mv_order_totals")
    assert landing.state.relation(stored).comment.startswith("What each buyer has spent.")
    assert landing.sent_by(landing.publish) == []


def test_the_planned_sql_leaves_a_publish_nothing_to_do(landing):
    landing.view.prepare(landing.model)
    for _ in range(2):
        for statement in landing.plan()["targets"][0]["sql"]:
            landing.fake.run(statement)
        assert landing.sent_by(landing.publish) == []
        landing.model.hide(CUSTOMERS, "loyalty_tier")
        landing.model["relationships"] = []


def test_what_becomes_withheld_or_goes_is_taken_off(landing):
    landing.publish()
    landing.model.hide(CUSTOMERS, "loyalty_tier")
    landing.model.hide(ORDERS, "buyer_id")
    landing.model["tag_assignments"][0] = tag("seasonal", STORES)
    landing.publish()
    customers = landed(landing, CUSTOMERS)
    assert (customers.columns["loyalty_tier"], customers.tags) == ("", {})
    assert keys(landed(landing, ORDERS)) == [(("id",), "")]
    assert tags(landed(landing, ORDERS, "export")) == {("id", "PRIMARY_KEY"): "1"}
    assert tags(landed(landing, STORES)) == {(None, "SEASONAL"): "true"}


def test_a_primary_key_moves_although_our_foreign_key_refers_to_it(landing):
    landing.publish()
    landing.model.column(CUSTOMERS, "id")["is_primary_key"] = False
    landing.model.column(CUSTOMERS, "email")["is_primary_key"] = True
    assert "no foreign key" in about(warnings_of(landing.publish()), "placed_by")[0]
    assert keys(landed(landing, CUSTOMERS)) == [(("email",), "")]
    assert keys(landed(landing, ORDERS)) == [(("id",), "")]


def test_a_table_that_is_not_there_is_reported_and_never_made(landing):
    landing.view.prepare(landing.model)
    landing.view.prepare = lambda model: None
    late = landing.model.add_table("late")
    (error,) = landing.try_publish().errors
    assert (error.asset, "is not there" in error.message) == (late, True)
    assert not any("late" in statement for statement in landing.fake.ddl())
    assert keys(landed(landing, STORES)) == [(("id",), "")]


def test_retiring_removes_only_what_is_ours_even_once_landed_is_unset(landing):
    del landing.model.column(STORES, "city")["description"]
    landing.view.prepare(landing.model)
    landing.fake.run("CREATE SCHEMA analytics.theirs")
    landing.fake.run("CREATE TAG IF NOT EXISTS analytics.theirs.audited")
    alter(landing, STORES, "SET TAG analytics.theirs.audited = 'yes'")
    alter(landing, STORES, "ALTER COLUMN \"city\" COMMENT 'By a steward.'")
    alter(landing, STORES, 'ADD CONSTRAINT theirs PRIMARY KEY ("city")')
    before = landing.fake.save()
    assert "another primary key" in about(warnings_of(landing.publish()), STORES)[0]
    landing.settings["metadata_export"] = {}
    succeeded(landing.retire("horizon-landed"))
    del landing.state.schemas["ANALYTICS", "PROVISA_GOVERNANCE"]
    assert landing.state == before


def test_with_a_lost_store_a_withheld_table_still_loses_our_keys_and_tags(landing):
    landing.publish()
    landing.lose_store()
    landing.model.hide(CUSTOMERS)
    assert "no record" in about(warnings_of(landing.publish()), CUSTOMERS)[0]
    assert (landed(landing, CUSTOMERS).keys, landed(landing, CUSTOMERS).tags) == ({}, {})
    assert keys(landed(landing, ORDERS)) == [(("id",), "")]


def test_a_failed_read_changes_nothing(landing):
    landing.publish()
    before = landing.fake.save()
    landing.model.table(STORES)["description"] = "Where we sell."
    landing.fake.faults.fail_reads = "TAG_REFERENCES"
    assert not landing.try_publish().ok
    assert landing.state == before


def test_replicas_can_be_in_another_schema(landing):
    landing.view.prepare(landing.model)
    landing.view.prepare = lambda model: None
    schemas = landing.state.schemas
    moved = schemas["ANALYTICS", "_landing"] = schemas.pop(place(landing, STORES)[:2])
    landing.configure(replica_schema="_landing")
    landing.publish()
    assert len(moved.relations["shop-db__public__orders"].keys) == 2
