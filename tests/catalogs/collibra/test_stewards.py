"""What stewards did stays, although an import replaces lists."""

import pytest

from provisa_dagster.catalogs.collibra import vocabulary as words
from tests.conformance.shop import CUSTOMERS, STORES, Shop
from tests.publishing import about, succeeded, warnings_of
from tests.servers.collibra.operating_model import id_of
from tests.servers.collibra.state import STEWARD

STORES_ASSET = "shop-db>public>stores"


def member(name, role="steward"):
    return {"id": name, "email": f"{name}@example.com", "roles": [role]}


def test_a_stewards_second_description_and_status_outlast_our_edits(tenant):
    view = tenant.view
    tenant.publish()
    stores = view.asset(STORES_ASSET)
    view.add_value(stores, words.DESCRIPTION, "Theirs.")
    view.call("PATCH", f"/assets/{stores['id']}", {"statusId": id_of("Under Review")})
    tenant.model.table(STORES).update(description="Where we sell.", alias="branches")
    tenant.publish()
    assert view.values(words.DESCRIPTION)[stores["id"]] == ["Where we sell.", "Theirs."]
    del tenant.model.table(STORES)["description"]
    tenant.publish()
    assert view.values(words.DESCRIPTION)[stores["id"]] == ["Theirs."]
    assert view.asset(STORES_ASSET)["status"]["name"] == "Under Review"


def test_a_stewards_term_assignment_is_neither_removed_nor_doubled(tenant):
    view = tenant.view

    def assigned():
        pairs = view.pairs(words.REPRESENTS, view.assets(words.TERM, words.TABLE, words.COLUMN))
        return sorted(data["name"] for term, data in pairs if term["name"] == "city")

    tenant.publish()
    view.relate(view.asset("city"), words.REPRESENTS, view.asset(STORES_ASSET))
    tenant.model.table(CUSTOMERS)["columns"].append(tenant.model.column(STORES, "city").copy())
    tenant.publish()
    theirs, ours = STORES_ASSET, f"{STORES_ASSET}>city(column)"
    assert assigned() == ["shop-db>public>customers>city(column)", theirs, ours]
    tenant.model = Shop()
    tenant.lose_store()
    tenant.publish()
    assert assigned() == [theirs, ours]


def test_a_removed_member_loses_only_the_roles_that_we_gave(tenant):
    view = tenant.view
    users = {name: view.add_user(name) for name in ("ana", "ben", "cy")}
    tenant.model["domains"][0]["steward"] = "steward"
    tenant.model["members"] = [member("ana"), member("ben"), member("unknown")]
    warnings = warnings_of(tenant.publish())
    assert "unknown@example.com is not made Owner" in about(warnings, "trade")[0]
    product, domain = view.asset("trade"), view.domain("sales tables")
    assert view.holders(domain) == [("Business Steward", "ana"), ("Business Steward", "ben")]
    view.assign(users["cy"], words.OWNER, "Asset", product)
    tenant.model["members"] = [member("ana")]
    tenant.lose_store()
    tenant.publish()
    assert view.holders(product) == [("Owner", "ana"), ("Owner", "cy")]
    assert view.holders(domain) == [("Business Steward", "ana")]


def test_a_steward_who_cannot_be_assigned_is_an_error_that_blocks_no_table(tenant, fake):
    tenant.view.add_user("ana")
    tenant.model["domains"][0]["steward"] = "analyst"
    tenant.model["members"] = [member("ana", "analyst")]
    fake.faults.refuse_writes = "roleId"
    assert {e.asset for e in tenant.try_publish().errors} == {"sales tables", "sales data products"}
    assert tenant.names() == tenant.due()


def test_a_table_that_left_the_model_keeps_stewards_work_and_returns_with_it(tenant):
    tenant.publish()
    tenant.view.add_tag(STORES, "reviewed")
    before = tenant.table(STORES)
    tenant.model.remove_table(STORES)
    tenant.publish()
    assert tenant.view.asset(STORES_ASSET)["status"]["name"] == "Missing from source"
    assert tenant.publish().targets[0].retired == 0
    tenant.model = Shop()
    tenant.publish()
    after = tenant.table(STORES)
    assert (after.id, sorted(after.tags)) == (before.id, ["audited", "reviewed"])


def test_a_withheld_table_takes_its_retired_columns_along(tenant):
    tenant.publish()
    tenant.model.table(STORES)["columns"].pop()
    tenant.publish()
    assert "stores>city" in tenant.text()
    tenant.model.hide(STORES)
    tenant.publish()
    assert "stores" not in tenant.text()


@pytest.mark.parametrize("lost_store", [False, True])
def test_an_asset_that_was_renamed_and_moved_is_put_back_not_doubled(tenant, lost_store):
    view = tenant.view
    tenant.publish()
    stores = view.asset(STORES_ASSET)
    other = view.call("POST", "/communities", {"name": "Retail"})
    place = {"name": "Theirs", "communityId": other["id"], "typeId": id_of(words.DICTIONARY)}
    moved = {"name": "shops", "domainId": view.call("POST", "/domains", place)["id"]}
    view.call("PATCH", f"/assets/{stores['id']}", moved)
    if lost_store:
        tenant.lose_store()
    tenant.publish()
    assert tenant.table(STORES).id == stores["id"]


def test_a_table_moves_to_another_domain_as_the_same_asset(tenant):
    tenant.publish()
    before = tenant.table(STORES)
    tenant.model["domains"].append({"id": "retail"})
    tenant.model.table(STORES)["domain_id"] = "retail"
    tenant.model["data_products"][1]["domain_id"] = "retail"
    tenant.publish()
    assert tenant.table(STORES) == before
    assert tenant.view.asset(f"{STORES_ASSET}>id(column)")["domain"]["name"] == "retail tables"


def test_retiring_everything_spares_a_domain_that_holds_a_stewards_asset(tenant):
    tenant.publish()
    tenant.view.create_unmarked("shop-db.public.theirs", "Theirs.")
    warnings = warnings_of(succeeded(tenant.retire()))
    assert tenant.names() == ["shop-db.public.theirs"]
    assert about(warnings, "sales tables") == [
        "the domain still holds assets, so it stays under its name"
    ]
    assert tenant.view.domain("Provisa Glossary") is None


def test_a_large_tenant_is_asked_about_our_assets_rather_than_read_whole(tenant, fake):
    for table in tenant.model["tables"][:3]:
        table["draft"] = True
    tenant.publish()
    before = tenant.holdings()
    theirs = {"asset": {"id": "theirs"}, "type": {"id": id_of(words.DESCRIPTION)}, "value": "."}
    for _ in range(9_000):
        fake.state.add("attributes", STEWARD, **theirs)
    fake.forget_requests()
    tenant.publish()
    reads = [request.query for request in fake.requests if request.path.endswith("/attributes")]
    assert sum("assetId" in query for query in reads) == len(fake.state.rows["assets"])
    assert fake.writes == []
    assert tenant.holdings() == before
