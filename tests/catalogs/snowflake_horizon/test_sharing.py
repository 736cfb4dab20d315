"""Shares, grants and listings, by what the account holds afterwards."""

import pytest

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, masked_for, row_rule
from tests.publishing import about, succeeded, warnings_of
from tests.servers.harness import ROLE
from tests.servers.snowflake_horizon.grammar import SqlError
from tests.servers.snowflake_horizon.view import replica_name


def test_a_publish_sends_what_the_plan_printed_and_then_nothing(account):
    def as_planned():
        planned = account.plan()["targets"][0]["sql"]
        assert sorted(account.sent_by(account.publish)) == sorted(planned)
        return planned

    assert len(as_planned()) == 16
    assert as_planned() == []
    account.model.hide(CUSTOMERS, "birth_year")
    account.model.remove_table(STORES)
    assert 'DROP SHARE IF EXISTS "ACME_OUTLETS_SHARE"' in as_planned()
    account.lose_store()
    assert account.sent_by(account.publish) == []


def test_the_planned_sql_runs_in_the_order_printed(account):
    account.view.prepare(account.model)
    for statement in account.plan()["targets"][0]["sql"]:
        account.fake.run(statement)
    assert account.names() == account.due()
    assert account.sent_by(account.publish) == []


def test_the_manifest_features_five_views_and_links_the_product(account):
    for number in range(5):
        account.model.add_table(f"extra_{number}")
    account.target["listing"] |= {
        "access": [{"account": "SALES", "roles": ["ANALYST"]}],
        "discovery": ["*"],
        "approver_contact": "approvals@example.com",
    }
    account.publish()
    manifest = account.listing("trade").revisions["PUBLISHED"]
    featured = manifest.pop("data_dictionary")["featured"]
    assert (featured["database"], len(featured["objects"])) == ("ANALYTICS", 5)
    assert featured["objects"][0] == {
        "name": '"customers"',
        "schema": "ACME_TRADE",
        "domain": "VIEW",
    }
    assert manifest == {
        "title": "Trade",
        "description": "Reporting for the sales team.",
        "organization_profile": "INTERNAL",
        "organization_targets": {
            "access": [{"account": "SALES", "roles": ["ANALYST"]}],
            "discovery": [{"all_internal_accounts": True}],
        },
        "support_contact": "sales-steward@example.com",
        "approver_contact": "approvals@example.com",
        "resharing": {"enabled": False},
        "resources": {"documentation": "https://cloud.provisa.dev/data-products?product=trade"},
    }


def test_a_manifest_edited_in_the_account_is_replaced(account):
    account.publish()
    account.listing("trade").revisions["PUBLISHED"]["title"] = "Edited"
    assert len(account.sent_by(account.publish)) == 1
    assert account.listing("trade").revisions["PUBLISHED"]["title"] == "Trade"


def test_a_draft_stays_one_through_updates_until_the_model_publishes_it(account):
    product = account.product("trade")
    for purpose in ("First words.", "Second words."):
        product.update(publish=False, purpose=purpose)
        account.publish()
        assert account.listing("trade").state == "DRAFT"
        assert account.listing("trade").revisions["DRAFT"]["description"] == purpose
    assert account.sent_by(account.publish) == []
    product["publish"] = True
    account.publish()
    assert account.listing("trade").state == "PUBLISHED"
    product["publish"] = False
    assert "keep reading" in about(warnings_of(account.publish()), "trade")[0]
    assert account.sent_by(account.publish) == []
    product["purpose"] = "Third words."
    account.publish()
    assert account.listing("trade").state == "UNPUBLISHED"


def test_a_preview_is_asked_for_and_never_given_under_a_row_rule(account):
    account.target["listing"]["data_preview"] = True
    assert "no data preview" in about(warnings_of(account.publish()), "trade")[0]
    assert "data_preview" not in account.listing("trade").revisions["PUBLISHED"]
    account.model["rls_rules"] = []
    account.publish()
    preview = account.listing("trade").revisions["PUBLISHED"]["data_preview"]
    (customers,) = preview["metadata_overrides"]["objects"]
    assert (preview["has_pii"], customers["pii_columns"]) == (True, ['"email"', '"loyalty_tier"'])
    assert account.listing("outlets").revisions["PUBLISHED"]["data_preview"] == {"has_pii": False}


def test_what_a_listing_cannot_hold_is_named(account):
    account.product("trade").update(name="T" * 200, purpose="P" * 8_000)
    account.model["mail"] = {"base_url": "https://192.0.2.7"}
    told = " ".join(about(warnings_of(account.publish()), "trade"))
    assert all(
        words in told for words in ("title is cut", "description is cut", "no documentation")
    )


def test_grants_are_kept_equal_to_the_membership(account):
    account.publish()
    due = account.view.shared("ACME_TRADE_SHARE")
    replicas = account.view.name(f"org_{account.org_id}_replicas")
    table = f'{replicas}."{replica_name(account.model.table(CUSTOMERS))}"'
    account.fake.run(f"GRANT USAGE ON SCHEMA {replicas} TO SHARE acme_trade_share")
    account.fake.run(f"GRANT SELECT ON TABLE {table} TO SHARE acme_trade_share")
    account.fake.run(
        'REVOKE SELECT ON VIEW analytics.acme_trade."orders" FROM SHARE acme_trade_share'
    )
    assert "no member" in about(warnings_of(account.publish()), "trade")[0]
    assert account.view.shared("ACME_TRADE_SHARE") == due
    assert len(account.state.shares["ACME_TRADE_SHARE"].grants) == 4


@pytest.mark.parametrize("refused", ["CREATE OR REPLACE", "LISTING", "DROP VIEW", "REVOKE"])
@pytest.mark.parametrize("store", ["kept", "lost"])
def test_what_a_new_rule_covers_stops_being_shared_although_statements_fail(
    account, refused, store
):
    account.publish()
    if store == "lost":
        account.lose_store()
    account.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    account.model.hide(ORDERS, "amount")
    account.model["rls_rules"].append(row_rule(CUSTOMERS, ROLE))
    account.fake.faults.refuse_writes = refused
    assert account.try_publish().ok == (refused == "REVOKE")
    shared = {column.name for table in account.view.tables() for column in table.columns}
    assert shared == (set() if refused == "CREATE OR REPLACE" else {"id", "buyer_id"})


def test_a_view_that_cannot_be_read_is_still_taken_out_of_its_share(account):
    account.publish()
    account.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    account.fake.faults.fail_reads = "SHOW VIEWS"
    assert not account.try_publish().ok
    assert account.view.shared("ACME_OUTLETS_SHARE") == []


def test_a_wider_view_from_a_backup_is_unshared_if_it_cannot_be_replaced(account):
    account.publish()
    backup = account.fake.save()
    account.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    account.publish()
    account.fake.restore(backup)
    account.fake.faults.refuse_writes = "CREATE OR REPLACE"
    assert about(account.try_publish().errors, STORES)
    assert STORES not in account.names()


def test_a_member_that_is_not_landed_is_named_and_the_rest_is_listed(account):
    account.view.prepare(account.model)
    account.view.prepare = lambda model: None
    late = account.model.add_table("late")
    (error,) = account.try_publish().errors
    assert (error.asset, "land it" in error.message) == (late, True)
    featured = account.listing("trade").revisions["PUBLISHED"]["data_dictionary"]["featured"]
    assert [each["name"] for each in featured["objects"]] == ['"customers"', '"orders"']


@pytest.mark.parametrize("theirs", ["SCHEMA analytics.acme_outlets", "SHARE acme_outlets_share"])
def test_a_schema_or_share_that_is_not_ours_needs_adopt(account, theirs):
    account.fake.run(f"CREATE {theirs} COMMENT = 'Theirs.'")
    assert "adopt" in about(account.try_publish().errors, "outlets")[0]
    assert STORES not in account.names()
    account.target["adopt"] = True
    account.publish()
    assert STORES in account.names()
    assert "Theirs." in account.view.text()


def test_retiring_leaves_a_schema_that_holds_somebody_elses_table(account):
    account.publish()
    account.fake.run("CREATE OR REPLACE TABLE analytics.acme_trade.notes (body VARCHAR)")
    assert about(warnings_of(succeeded(account.retire())), "trade")
    assert list(account.state.schemas["ANALYTICS", "ACME_TRADE"].relations) == ["NOTES"]
    assert ("ANALYTICS", "ACME_OUTLETS") not in account.state.schemas
    assert (account.state.shares, account.state.listings) == ({}, {})


def test_two_products_never_share_one_share(account):
    account.model["data_products"] += [account.product("trade") | {"id": i} for i in ("a-b", "a_b")]
    account.model.table(ORDERS)["product_id"] = "a-b"
    account.model.table(STORES)["product_id"] = "a_b"
    assert [error.asset for error in account.try_publish().errors] == ["a_b"]
    assert account.view.shared("ACME_A_B_SHARE") == ['ANALYTICS.ACME_A_B."orders"']


@pytest.mark.parametrize(
    ("statement", "rule"),
    [
        ("GRANT USAGE ON SCHEMA analytics.acme_trade TO SHARE fresh", "first be granted"),
        ("GRANT USAGE ON DATABASE archive TO SHARE acme_trade_share", "one database"),
        ("DROP SHARE IF EXISTS acme_trade_share", "attached"),
        ("DROP LISTING IF EXISTS acme_trade_listing", "published"),
        ("CREATE SHARE a-b", "syntax"),
        ("CREATE SHARE a; CREATE SHARE b", "count"),
    ],
)
def test_the_fake_refuses_what_snowflake_does(account, statement, rule):
    account.publish()
    account.fake.run("CREATE SHARE fresh")
    with pytest.raises(SqlError, match=rule):
        account.fake.run(statement)
