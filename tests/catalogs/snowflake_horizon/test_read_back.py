"""Read-back of Snowflake's tags."""

from tests.conformance.driver import Driver
from tests.conformance.shop import CUSTOMERS


def test_a_stewards_column_tag_is_read_with_its_value_and_without_ours(account):
    driver = Driver(account)
    driver.publish()
    account.view.tag_column(CUSTOMERS, "loyalty_tier", "class", "secret")
    driver.publish()
    answer = driver.read(CUSTOMERS)
    assert (answer.itself.tags, answer.columns["loyalty_tier"].tags) == ((), ("class:secret",))
