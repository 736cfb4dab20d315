"""Read-back and locks, where Atlan has rules of its own."""

from tests.conformance.driver import Driver
from tests.conformance.shop import ORDERS, STORES


def test_our_lines_in_a_stewards_description_are_not_read(atlan):
    driver = Driver(atlan)
    driver.publish()
    ours = atlan.view.entity(ORDERS)["attributes"]["description"]
    atlan.view.edit_description(ORDERS, ours.replace("sale", "receipt", 1))
    assert driver.read(ORDERS).itself.description == "One row for each receipt."


def test_our_lines_follow_the_model_under_a_lock(atlan):
    driver = Driver(atlan)
    driver.publish()
    assert "buyer_id" in atlan.view.entity(ORDERS)["attributes"]["description"]
    driver.locked = {ORDERS}
    atlan.model.hide(ORDERS, "buyer_id")
    driver.publish()
    held = atlan.view.entity(ORDERS)["attributes"]["description"]
    assert held.startswith("One row for each sale.")
    assert "buyer_id" not in held


def test_only_the_first_publish_after_a_lock_clears_a_stewards_description(atlan):
    driver = Driver(atlan)
    for driver.locked in ({STORES}, set()):
        driver.publish()
    atlan.view.edit_description(STORES, "Where we sell.")
    driver.publish()
    assert atlan.table(STORES).description == "Where we sell."


def test_an_owner_is_read_by_address_where_users_can_be_listed(atlan):
    driver = Driver(atlan)
    driver.publish()
    atlan.view.add_owner(STORES, "ana")
    assert driver.read(STORES).itself.owners == ("ana@example.com",)
    atlan.fake.forbidden_types = ("users",)
    assert driver.read(STORES).itself.owners == ("ana",)


def test_a_tables_owner_that_atlan_does_not_know_is_named(atlan):
    atlan.model.table(STORES)["owners"] = ["nobody@example.com"]
    told = [each.message for each in Driver(atlan).publish().warnings if each.asset == STORES]
    assert told == ["not made owner, since Atlan has no such user: nobody@example.com"]
