"""Products, their owners and their assets."""

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS
from tests.publishing import about, succeeded, warnings_of
from tests.servers.dataplex.fake import OWNER

BIGQUERY = "//bigquery.googleapis.com/projects"


def hold_the_owner_role(catalog, *names):
    addresses = [f"{name}@example.com" for name in names]
    catalog.settings["members"] = [{"id": a, "email": a, "roles": ["steward"]} for a in addresses]
    return addresses


def add_asset(catalog, product_id, resource):
    name = f"{catalog.view.product(product_id)['name']}/dataAssets"
    catalog.view.change("POST", name, {"resource": resource}, dataAssetId="theirs")


def test_a_products_fields_land(catalog):
    stated = {"limitations": "No returns.", "usage": "Join by id.", "sla": "Daily."}
    catalog.model["data_products"][0].update(stated, support="Ask us.")
    catalog.publish()
    product = catalog.view.product("trade")
    assert product["displayName"] == "Trade"
    assert product["description"].split("\n\n") == [
        "Reporting for the sales team.",
        "Limitations: No returns.",
        "Usage: Join by id.",
        "Service level: Daily.",
        "Support: Ask us.",
        "Contact: sales-steward@example.com",
        "Version: 1.0.0",
        "Status: active",
        "Documentation: https://cloud.provisa.dev/data-products?product=trade",
    ]
    assert product["labels"]["provisa-version"] == "1-0-0"
    assert product["labels"]["provisa-status"] == "active"
    assert product["ownerEmails"] == product["accessApprovalConfig"]["approverEmails"] == [OWNER]


def test_long_text_is_cut_by_name_and_the_link_stays_whole(catalog):
    catalog.model["data_products"][0].update(purpose="売" * 900, usage="Short.", name="名" * 99)
    (warning,) = about(warnings_of(catalog.publish()), "trade")
    assert warning.endswith("cut short: name, purpose")
    description = catalog.view.product("trade")["description"]
    assert "Usage: Short." in description
    assert description.endswith("data-products?product=trade")


def test_a_member_is_its_export_view_or_its_own_table(catalog):
    catalog.model["sources"][0]["cache_ttl"] = 300
    catalog.model["sources"].append({"id": "lake", "type": "bigquery", "database": "acme-sales"})
    catalog.model.table(catalog.model.add_table("visits")).update(source_id="lake", schema="web")
    catalog.publish()
    orders = catalog.view.asset(ORDERS)
    export = f"{BIGQUERY}/acme-engine/datasets/org_{catalog.org_id}_export"
    assert orders["resource"] == f"{export}/tables/shop-db__public__orders"
    assert orders["labels"]["provisa-freshness-seconds"] == "300"
    visits = catalog.view.asset("lake.web.visits")
    assert visits["resource"] == f"{BIGQUERY}/acme-sales/datasets/web/tables/visits"

    catalog.model["sources"][0]["cache_ttl"] = 60
    catalog.publish()
    assert catalog.view.asset(ORDERS)["uid"] == orders["uid"]
    assert catalog.view.asset(ORDERS)["labels"]["provisa-freshness-seconds"] == "60"


def test_members_with_no_bigquery_object_are_named(catalog):
    catalog.settings.update(federation_engine="duckdb", federation_engine_url=None)
    warnings = warnings_of(catalog.publish())
    for table in (CUSTOMERS, ORDERS, STORES, TOTALS):
        assert any("no BigQuery object" in message for message in about(warnings, table))
    assert sorted(catalog.view.products()) == [("outlets", set()), ("trade", set())]


def test_an_unknown_engine_project_is_told_and_removes_nothing(catalog):
    catalog.publish()
    del catalog.settings["federation_engine_url"]
    assert {item["action"] for item in catalog.plan()["targets"][0]["items"]} == {"keep"}
    assert "federation_engine_url" in about(catalog.try_publish().errors, ORDERS)[0]
    assert catalog.names() == catalog.due()


def test_awkward_names_stay_apart_and_those_that_bigquery_lacks_are_named(catalog):
    for name in ("net sales", "net_sales", "net-sales", "MixedCase", "売上データ" * 8):
        catalog.model.add_table(name)
    impossible = catalog.model.add_table("in/out")
    assert about(warnings_of(catalog.publish()), impossible)
    catalog.lose_store()
    assert catalog.publish().targets[0].retired == 0
    assert catalog.names() == catalog.due(without=[impossible])


def test_a_publish_with_nothing_to_change_writes_nothing_even_after_the_store_is_lost(catalog):
    catalog.publish()
    held = catalog.view.text()
    catalog.fake.forget_requests()
    catalog.publish()
    catalog.lose_store()
    catalog.publish()
    assert catalog.fake.writes == []
    assert catalog.view.text() == held


def test_a_product_with_no_owner_is_reported_and_left_as_it_was(catalog):
    catalog.publish()
    catalog.settings["members"] = [{"id": "no-address", "roles": ["steward"]}]
    catalog.model.remove_table(ORDERS)
    catalog.model["relationships"] = catalog.model["rls_rules"] = []
    catalog.model.remove_table(TOTALS)
    assert "role steward" in about(catalog.try_publish().errors, "trade")[0]
    assert catalog.names() == [CUSTOMERS, STORES]


def test_only_ten_owners_approve_and_the_rest_are_named(catalog):
    owners = hold_the_owner_role(catalog, *(f"team-{number:02d}" for number in range(11)))
    (warning,) = about(warnings_of(catalog.publish()), "trade")
    product = catalog.view.product("trade")
    assert product["ownerEmails"] == owners
    assert product["accessApprovalConfig"]["approverEmails"] == owners[:10]
    assert warning.endswith(owners[10])


def test_a_stewards_additions_stay_and_our_fields_are_put_back(catalog):
    catalog.publish()
    ours = catalog.view.product("trade")
    groups = {"all": {"id": "all", "displayName": "All", "principal": {"googleGroup": OWNER}}}
    catalog.view.edit(
        ours,
        description="Edited.",
        labels=ours["labels"] | {"cost-centre": "42"},
        ownerEmails=[OWNER, "audit@example.com"],
        accessGroups=groups,
    )
    (successor,) = hold_the_owner_role(catalog, "retail-steward")
    catalog.lose_store()
    catalog.publish()
    product = catalog.view.product("trade")
    assert product["description"] == ours["description"]
    assert (product["labels"]["cost-centre"], product["accessGroups"]) == ("42", groups)
    assert product["ownerEmails"] == ["audit@example.com", successor]
    assert product["accessApprovalConfig"]["approverEmails"] == [successor]


def test_a_removed_member_goes_and_a_stewards_asset_stays(catalog):
    extra = catalog.model.add_table("returns")
    catalog.publish()
    theirs = f"{BIGQUERY}/acme-sales/datasets/web/tables/visits"
    add_asset(catalog, "trade", theirs)
    catalog.model.remove_table(extra)
    catalog.publish()
    assert catalog.names() == [theirs, *catalog.due()]


def test_a_withheld_product_that_holds_a_stewards_asset_is_emptied_and_reported(catalog):
    catalog.publish()
    theirs = f"{BIGQUERY}/acme-sales/datasets/web/tables/visits"
    add_asset(catalog, "outlets", theirs)
    catalog.model.hide(STORES)
    assert theirs in about(catalog.try_publish().errors, "outlets")[0]
    assert catalog.view.product("outlets")["description"] == "Retired."
    assert catalog.names() == [theirs, CUSTOMERS, ORDERS]


def test_a_stewards_asset_for_a_members_object_is_taken_over_only_with_adopt(catalog):
    catalog.publish()
    resource = catalog.view.asset(STORES)["resource"]
    catalog.view.delete_table(STORES)
    add_asset(catalog, "outlets", resource)
    assert "adopt" in about(catalog.try_publish().errors, STORES)[0]
    assert resource in catalog.names()
    catalog.settings["metadata_export"]["targets"][0]["adopt"] = True
    catalog.publish()
    assert catalog.view.asset(STORES)["name"].endswith("/theirs")
    succeeded(catalog.retire())
    assert catalog.names() == []


def test_a_full_product_names_its_overflow_and_swaps_a_member_in_one_publish(catalog):
    extra = [catalog.model.add_table(f"week_{number:02d}") for number in range(49)]
    assert "at most 50" in about(warnings_of(catalog.publish()), extra[-1])[0]
    assert catalog.names() == catalog.due(without=extra[-1:])
    catalog.model.remove_table(extra[0])
    catalog.publish()
    assert catalog.names() == catalog.due()


def test_assets_and_links_follow_the_engine_to_another_project(catalog):
    catalog.publish()
    catalog.settings["federation_engine_url"] = "bigquery://acme-sales"
    catalog.publish()
    assert catalog.names() == catalog.due()
    assert len(catalog.fake.state.links) == len(catalog.view.links()) == 2
    assert "acme-engine" not in catalog.view.text()
