"""Read-back and locks, where Atlas has rules of its own."""

import pytest

from provisa_dagster.catalogs.atlas.descriptions import stewards_words
from tests.conformance.driver import Driver
from tests.conformance.shop import ORDERS, STORES, TOTALS


def test_a_label_is_read_as_a_tag(atlas):
    driver = Driver(atlas)
    driver.publish()
    atlas.view.call(
        "PUT", f"/entity/guid/{atlas.view.entity(STORES)['guid']}/labels", json=["gold"]
    )
    assert driver.read(STORES).itself.tags == ("gold",)


def test_a_stewards_classification_is_also_read_where_it_propagates(atlas):
    driver = Driver(atlas)
    driver.publish()
    atlas.view.add_tag(ORDERS, "reviewed")
    atlas.view.tag_column(ORDERS, "amount", "money")
    driver.publish()
    totals = driver.read(TOTALS)
    assert totals.itself.tags == ("reviewed",)
    assert (totals.columns["spent"].tags, totals.columns["buyer"].tags) == (("money",), ())


def test_another_glossarys_term_is_read_until_it_is_unassigned(atlas):
    driver, call, name = Driver(atlas), atlas.view.call, f"{atlas.view.place.namespace} finance"
    driver.publish()
    anchor = {"glossaryGuid": call("POST", "/glossary", json={"name": name})["guid"]}
    term = call("POST", "/glossary/term", json={"name": "Net sales", "anchor": anchor})
    path = f"/glossary/terms/{term['guid']}/assignedEntities"
    call("POST", path, json=[{"guid": atlas.view.entity(STORES)["guid"]}])
    assert driver.read(STORES).itself.terms == (f"{name}.Net sales",)
    call("PUT", path, json=call("GET", path))
    assert atlas.view.entity(STORES)["relationshipAttributes"]["meanings"] == []
    assert driver.read(STORES).itself.terms == ()


def test_a_lock_keeps_a_stewards_words_but_not_our_document_among_them(atlas):
    driver = Driver(atlas)
    driver.publish()
    ours = atlas.view.entity(ORDERS)["attributes"]["userDescription"]
    assert "buyer_id" in ours
    atlas.view.edit(ORDERS, userDescription=f"{ours} One for each till receipt.")
    assert driver.read(ORDERS).itself.description == "One for each till receipt."
    driver.locked = {ORDERS}
    atlas.model.hide(ORDERS, "buyer_id")
    driver.publish()
    assert (
        atlas.view.entity(ORDERS)["attributes"]["userDescription"] == "One for each till receipt."
    )
    driver.locked = set()
    driver.publish()
    assert driver.read(ORDERS).itself.description == "One row for each sale."


def test_an_owner_that_a_steward_replaced_is_not_put_back_beside_the_tables_own(atlas):
    driver = Driver(atlas)
    driver.publish()
    atlas.view.edit(STORES, owner="Doe, Jane")
    atlas.model.table(STORES)["owners"] = ["ana@example.com"]
    driver.publish()
    assert atlas.table(STORES).owners == ("ana@example.com", "Doe, Jane")
    assert driver.read(STORES).itself.owners == ("Doe, Jane",)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ('Like {"product": 7}.', 'Like {"product": 7}.'),
        ('{"uri": "provisa://a", "domain": {}} Like {"a": 1}.', 'Like {"a": 1}.'),
        ('Sales. "relationships": [{"id": "placed_by"}]}', "Sales."),
        ('Sales. {"uri": "provisa://a', "Sales."),
    ],
)
def test_only_our_own_json_is_taken_out_of_a_stewards_words(typed, words):
    assert stewards_words({"attributes": {"userDescription": typed}}) == words
