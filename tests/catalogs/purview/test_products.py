"""Data products and their assets in the Unified Catalog."""

import pytest

from provisa_dagster.catalogs.purview.mapping import status_of, update_frequency
from provisa_dagster.snapshot.types import Product
from tests.catalogs.purview.conftest import named, told
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS
from tests.publishing import about, warnings_of
from tests.servers.purview.entra import OWNER, user_id
from tests.servers.purview.unified import domain_id


def trade(trial):
    return named(trial, "dataProducts", "Trade")


def members(trial):
    return trial.view.assets("dataProducts", trade(trial))


def owners(trial):
    return {each["id"] for each in trade(trial)["contacts"]["owner"]}


def edit_as_steward(trial, product, asset=None, **fields):
    path, draft = f"/dataProducts/{product['id']}", product | {"status": "DRAFT"}
    trial.view.unified("PUT", path, draft)
    if asset:
        link = {"entityId": asset["entityId"], "relationshipType": "Related"}
        trial.view.unified("POST", f"{path}/relationships", link, entityType="DATAASSET")
    trial.view.unified("PUT", path, draft | fields)
    trial.view.unified("PUT", path, product | fields)


@pytest.mark.parametrize(
    ("seconds", "period"),
    [(1, "Hourly"), (3600, "Hourly"), (3601, "Daily"), (604_800, "Weekly"), (10**9, "Yearly")],
)
def test_the_update_frequency_is_never_shorter_than_the_freshness(seconds, period):
    assert update_frequency(seconds) == period


@pytest.mark.parametrize(
    ("status", "publish", "due"),
    [
        ("active", True, "PUBLISHED"),
        ("deprecated", True, "EXPIRED"),
        ("retired", True, "EXPIRED"),
        ("proposed", True, "DRAFT"),
        (None, True, "PUBLISHED"),
        (None, False, "DRAFT"),
    ],
)
def test_the_status_follows_the_products(status, publish, due):
    assert status_of(Product("p", "", "P", "sales", (), "", publish, status=status)) == due


def test_a_product_lands_whole_and_a_lost_store_writes_nothing_again(purview):
    purview.model["data_products"][0]["purpose"] = "Sales <by> store."
    purview.model.table(ORDERS)["cache_ttl"] = 7200
    purview.model.table(CUSTOMERS)["cache_ttl"] = 200_000
    purview.publish()
    held = trade(purview)
    assert (held["domain"], held["status"]) == (domain_id("sales"), "PUBLISHED")
    assert held["updateFrequency"] == "Daily"
    assert held["description"].startswith("Sales &lt;by&gt; store.<br>Contact: ")
    assert owners(purview) == {user_id(OWNER)}
    purview.lose_store()
    purview.fake.forget_requests()
    purview.publish()
    assert [each.path for each in purview.fake.writes] == []
    assert len(purview.view.listed("/dataAssets")) == 4


def test_a_stewards_edits_stay_while_a_member_and_an_owner_are_removed(purview):
    purview.publish()
    (stores,) = purview.view.links(
        "dataProducts", named(purview, "dataProducts", "Outlets"), "dataAssets"
    )
    held, guide = trade(purview), {"name": "Guide", "url": "https://wiki.example.com/trade"}
    contacts = {"owner": [*held["contacts"]["owner"], {"id": user_id("theirs")}]}
    edits = {"documentation": [*held["documentation"], guide], "type": "Master", "endorsed": True}
    edit_as_steward(purview, held, stores, contacts=contacts, name="Theirs", **edits)
    purview.model.table(TOTALS)["product_id"] = "outlets"
    purview.fake.users.append(address := "o'neil.team@example.com")
    purview.settings["members"][0]["email"] = address
    purview.publish()
    assert members(purview) == [CUSTOMERS, ORDERS, STORES]
    assert trade(purview).items() >= (edits | {"status": "PUBLISHED"}).items()
    assert owners(purview) == {user_id("theirs"), user_id(address)}

    purview.model.hide(STORES)
    purview.publish()
    assert members(purview) == [CUSTOMERS, ORDERS]
    assert "stores" not in purview.text()


def test_a_refused_asset_is_named_and_costs_no_other(purview):
    purview.fake.faults.refuse_writes = "register orders"
    report = purview.try_publish()
    assert "not accepted" in about(report.errors, ORDERS)[0]
    assert len(report.errors) == 1
    assert ORDERS in told(warnings_of(report), "trade")
    assert members(purview) == [TOTALS, CUSTOMERS]


def test_a_product_that_cannot_be_published_stays_a_draft_until_it_can(purview):
    purview.fake.has_access_policies = purview.fake.takes_flat_product_links = False
    assert "stays DRAFT (HTTP 400: the product has no access policy)" in told(
        purview.try_publish().errors, "trade"
    )
    assert (trade(purview)["status"], len(members(purview))) == ("DRAFT", 3)
    purview.fake.has_access_policies = True
    purview.publish()
    assert trade(purview)["status"] == "PUBLISHED"


def test_unknown_owners_and_missing_domains_are_reported(purview):
    purview.settings["members"] += [{"id": "new", "email": "new@example.com", "roles": ["steward"]}]
    purview.model["domains"].append({"id": "retail"})
    purview.model["data_products"][1]["domain_id"] = "retail"
    purview.model.table(STORES)["domain_id"] = "retail"
    report = purview.try_publish()
    assert "no governance domain named retail" in told(report.errors, "outlets")
    assert "no users with the address new@example.com" in told(warnings_of(report), "trade")
    assert [each["name"] for each in purview.view.ours("dataProducts")] == ["Trade"]
    assert purview.names() == purview.due()


def test_a_product_that_a_steward_linked_to_is_emptied_and_expired(purview):
    purview.publish()
    asset = purview.view.links("dataProducts", trade(purview), "dataAssets")[0]
    edit_as_steward(purview, named(purview, "dataProducts", "Outlets"), asset)
    purview.model.table(STORES)["product_id"] = "trade"
    assert "not deleted" in told(warnings_of(purview.publish()), "outlets")
    assert named(purview, "dataProducts", "Retired by Provisa")["status"] == "EXPIRED"
    assert "outlets" not in purview.text()
