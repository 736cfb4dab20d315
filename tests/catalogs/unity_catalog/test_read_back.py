"""Read-back of Unity Catalog's tags, and of what is not shared."""

from tests.conformance.driver import Driver
from tests.conformance.shop import CUSTOMERS, STORES, row_rule
from tests.servers.harness import ROLE


def test_a_stewards_column_tag_is_read_with_its_value_and_without_ours(unity):
    driver = Driver(unity)
    driver.publish()
    unity.view.tag_column(CUSTOMERS, "loyalty_tier", "class", "secret")
    driver.publish()
    answer = driver.read(CUSTOMERS)
    assert (answer.itself.tags, answer.columns["loyalty_tier"].tags) == ((), ("class:secret",))


def test_a_table_that_is_not_shared_is_unread_but_not_absent(unity):
    driver = Driver(unity)
    unity.model["rls_rules"].append(row_rule(STORES, ROLE))
    driver.publish()
    answer = driver.answers(STORES)[STORES]
    assert "not shared" in answer.message
    assert not answer.absent
