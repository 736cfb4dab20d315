"""Products, their members, and what stewards add to both."""

import json

import pytest

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, column
from tests.publishing import about, succeeded, warnings_of
from tests.servers.datazone.domain import OTHER_PROJECT
from tests.servers.datazone.view import PRODUCT_FORM, TABLE_FORM, form_on, forms_of


def members(catalog, product_id):
    return dict(catalog.view.products())[product_id]


def test_the_fields_of_a_product_and_a_member_land(catalog):
    catalog.model["data_products"][0].update(sla="Daily.", custom_properties={"tier": 1})
    catalog.model.table(ORDERS).update(cache_ttl=300, alias="sales")
    report = catalog.publish()
    product, asset = catalog.view.product("trade"), catalog.view.asset(ORDERS)
    assert product["name"] == f"{catalog.org_id}: Trade"
    assert product["description"] == "Reporting for the sales team."
    form = form_on(product, PRODUCT_FORM)
    assert (form["sla"], form["version"]) == ("Daily.", "1.0.0")
    assert json.loads(form["customProperties"]) == {"tier": 1}
    uri = f"provisa://{catalog.org_id}/sales/tables/sales"
    assert (asset["name"], asset["typeIdentifier"]) == ("sales", "ProvisaTable")
    form = form_on(asset, TABLE_FORM)
    assert (asset["externalIdentifier"], form["uri"], form["address"]) == (uri, uri, ORDERS)
    assert form["freshnessSeconds"] == "300"
    assert catalog.view.listed().keys() == {p["id"] for p in catalog.view.data_products()}
    assert "governance signals" in about(warnings_of(report), "datazone")[0]


def test_an_unchanged_model_writes_nothing_and_a_changed_member_is_listed_anew(catalog):
    catalog.publish()
    catalog.fake.forget_requests()
    catalog.publish()
    assert catalog.fake.writes == []
    catalog.model.table(STORES)["description"] = "Where we sell."
    catalog.publish()
    assert [item["revision"] for item in catalog.view.product("outlets")["items"]] == ["2"]
    assert members(catalog, "outlets") == {STORES}
    assert catalog.view.product("trade")["revision"] == "1"


def test_a_stewards_terms_forms_and_items_survive_our_revisions(catalog):
    catalog.publish()
    view = catalog.view
    model = {"smithy": "structure Review { by: String }"}
    view.create("form_type", name="Review", model=model, status="ENABLED")
    review = {"formName": "Review", "typeIdentifier": "Review", "content": '{"by": "audit"}'}
    term, product, asset = view.stewards_term("gold"), view.product("outlets"), view.asset(STORES)
    theirs = {"itemType": "ASSET", "identifier": view.create_unmarked("a.b.maps", "Maps.")["id"]}
    items = [product["items"][0] | {"glossaryTerms": [term]}, theirs]
    view.revise(asset, glossaryTerms=[term], formsInput=[*forms_of(asset), review])
    forms = [*forms_of(product), review]
    view.revise(product, name="Mine", glossaryTerms=[term], formsInput=forms, items=items)

    catalog.model.table(STORES)["description"] = "Where we sell."
    catalog.publish()
    product, asset = view.product("outlets"), view.asset(STORES)
    for record in (product, asset):
        assert (record["glossaryTerms"], form_on(record, "Review")) == ([term], {"by": "audit"})
    assert (product["name"], asset["description"]) == (
        f"{catalog.org_id}: Outlets",
        "Where we sell.",
    )
    assert product["items"][0]["glossaryTerms"] == [term]
    assert members(catalog, "outlets") == {STORES, "a.b.maps"}


def test_our_description_goes_when_the_model_drops_it(catalog):
    catalog.publish()
    del catalog.model.table(STORES)["description"]
    catalog.publish()
    assert catalog.table(STORES).description is None


def test_a_removed_member_leaves_its_product_and_its_own_listing_goes(catalog):
    extra = catalog.model.add_table("returns")
    catalog.publish()
    catalog.view.change_listing(catalog.view.asset(extra), "PUBLISH")
    catalog.model.remove_table(extra)
    catalog.publish()
    assert members(catalog, "trade") == set(catalog.due(without=[STORES]))
    assert "returns" not in catalog.text()
    assert len(catalog.fake.state.listings) == 2


def test_a_listing_that_a_steward_gave_a_member_loses_a_revoked_column(catalog):
    catalog.publish()
    catalog.view.change_listing(catalog.view.asset(CUSTOMERS), "PUBLISH")
    catalog.model.hide(CUSTOMERS, "loyalty_tier")
    (warning,) = about(warnings_of(catalog.publish()), CUSTOMERS)
    assert "earlier revisions, which still show loyalty_tier" in warning
    assert catalog.view.listed()[catalog.table(CUSTOMERS).id] == "2"


def test_a_withheld_member_of_a_stewards_product_is_emptied_and_reported(catalog):
    catalog.publish()
    item = {"itemType": "ASSET", "identifier": catalog.table(CUSTOMERS).id}
    catalog.view.create("data_product", name="Theirs", items=[item])
    catalog.model.hide(CUSTOMERS)
    (error,) = catalog.try_publish().errors
    assert (error.asset, "linked to a data product" in error.message) == (CUSTOMERS, True)
    assert "birth_year" not in catalog.text()
    assert "bought from us" not in catalog.text()
    assert CUSTOMERS not in members(catalog, "trade")


def test_a_product_with_subscribers_is_unpublished_and_goes_once_they_are_revoked(catalog):
    catalog.publish()
    catalog.fake.state.subscribed.add(catalog.view.product("outlets")["id"])
    catalog.model.remove_table(STORES)
    (error,) = catalog.try_publish().errors
    assert (error.asset, "revoke them" in error.message) == ("outlets", True)
    assert (len(catalog.view.listed()), catalog.names()) == (1, catalog.due())
    catalog.fake.state.subscribed.clear()
    catalog.publish()
    assert len(catalog.view.data_products()) == len(catalog.fake.state.listings) == 1


@pytest.mark.parametrize("forms", [True, False], ids=["hits_with_forms", "bare_hits"])
def test_a_lost_store_makes_no_duplicates_of_what_was_renamed_meanwhile(catalog, forms):
    catalog.fake.searches_show_forms = forms
    catalog.publish()
    state = catalog.fake.state
    before = [set(each) for each in (state.assets, state.products, state.listings, state.terms)]
    catalog.lose_store()
    catalog.model.table(STORES)["alias"] = "branches"
    catalog.model["data_products"][1]["name"] = "Branches"
    catalog.publish()
    assert [set(e) for e in (state.assets, state.products, state.listings, state.terms)] == before
    assert catalog.view.product("outlets")["name"].endswith(": Branches")


def test_a_lost_store_makes_no_duplicates_while_search_lags(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.lose_store()
    catalog.fake.unindexed_searches = 4
    catalog.publish()
    assert catalog.fake.statuses[409]
    assert catalog.holdings() == before


def test_members_beyond_one_page_of_search_are_found(catalog):
    for number in range(50):
        catalog.model.add_table(f"archive_{number}")
    catalog.publish()
    catalog.lose_store()
    assert warnings_of(succeeded(catalog.retire())) == []
    assert catalog.fake.state.assets == catalog.fake.state.listings == {}


def test_a_table_may_take_the_uri_of_one_that_leaves(catalog):
    catalog.publish()
    catalog.model["tag_assignments"] = []
    catalog.model.table(STORES)["schema"] = "retail"
    catalog.publish()
    assert catalog.names() == catalog.due()
    assert members(catalog, "outlets") == {"shop-db.retail.stores"}


def test_a_name_that_another_project_has_is_reported(catalog):
    name = f"{catalog.org_id}: Outlets"
    catalog.view.create("data_product", name=name, owningProjectIdentifier=OTHER_PROJECT)
    catalog.configure(index_wait_seconds=0)
    (error,) = catalog.try_publish().errors
    assert error.asset == "outlets"
    assert f"'{name}' is taken in the domain" in error.message


def test_what_is_too_long_is_named_and_long_names_stay_apart(catalog):
    for product in catalog.model["data_products"]:
        product["name"] = "n" * 70 + product["id"]
    catalog.model.table(STORES)["description"] = "x" * 3_000
    catalog.model.table(STORES)["columns"].append(column("note", description="y" * 300_000))
    warnings = warnings_of(catalog.publish())
    assert len({product["name"] for product in catalog.view.data_products()}) == 2
    assert "too long" in about(warnings, "trade")[0]
    left_out, cut = about(warnings, STORES)
    assert "columns' descriptions are left out" in left_out
    assert "2,048" in cut
    assert catalog.columns(STORES) == ["city", "id", "note"]
