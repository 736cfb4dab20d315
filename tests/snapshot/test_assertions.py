"""What a role is told of a reported check."""

import pytest

from provisa_dagster.snapshot.assertions import Disclosure, Told, Untold, with_assertions
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.metric_kinds import is_data_value
from provisa_dagster.snapshot.types import Assertion
from tests.snapshot.models import TODAY, hidden, masked, printed, row_rule, table, view

TABLES = (
    table("orders", "id", "customer_id", masked("card"), hidden("margin"), hidden("basePay")),
    table("plain", "id", hidden("secret_code")),
    table("open", "id"),
    table("regional", "id"),
    table("customer", "id", product=False),
    table("staff", "id", domain="people"),
    view("cards", "SELECT upper(card) AS shown FROM orders", "shown"),
    view("local", "SELECT id FROM regional", "id"),
)


@pytest.fixture
def model(load):
    return load(*TABLES, rls_rules=[row_rule(table_id="regional")])


@pytest.fixture
def scoped(model):
    return build_snapshot(model, "reader", ["sales"], today=TODAY)


def check(table="orders", column="id", name="A check", kind="custom", check_id="one"):
    return Assertion(check_id, table, column, name, kind)


@pytest.mark.parametrize(
    "reported",
    [
        check(column="margin"),
        check(column="MARGIN"),
        check("customer"),
        check("staff", None),
        check(name="The margin is positive"),
        check(name="id is under base pay"),
        check(name="relationships_orders_id__ref_customer_"),
        check(name="Matches SECRET_CODE"),
        check(check_id="orders.margin.1"),
        check(kind="under-margin"),
        check(column=None, name="unique(id, basepay)"),
    ],
    ids=repr,
)
def test_a_check_on_or_naming_something_withheld_is_withheld(model, scoped, reported):
    told = Disclosure(model, scoped).of(reported)
    assert isinstance(told, Untold) and not told.unmatched
    with_it = with_assertions(model, scoped, [reported])
    assert printed(with_it) == printed(scoped)
    assert f"check:{reported.check_id}" in with_it.withheld


@pytest.mark.parametrize("reported", [check("order"), check(column="idd"), check("x.s.orders")])
def test_a_name_that_the_model_lacks_is_not_guessed(model, scoped, reported):
    assert Disclosure(model, scoped).of(reported).unmatched


def test_a_published_name_may_contain_a_withheld_one(model, scoped):
    reported = check("S.Orders", "Customer_ID", "not_null_orders_customer_id")
    assert Disclosure(model, scoped).of(reported) == Told(
        check("db.s.orders", "customer_id", reported.name), metric=True, link=True
    )


@pytest.mark.parametrize(
    "place",
    [("orders", "card"), ("orders", None), ("regional", "id"), ("cards", "shown"), ("local", None)],
)
def test_of_protected_data_only_the_verdict_is_told(model, scoped, place):
    disclosure = Disclosure(model, scoped)
    text = "card_is_4111_or_4222"
    told = disclosure.of(check(*place, text, "accepted_values", text))
    assert (told.metric, told.link) == (False, False)
    assert "_4111" not in repr(told)
    assert told == Disclosure(model, scoped).of(check(*place, text, "accepted_values", text))

    counted = disclosure.of(check(*place, "card is never null", "not_null"))
    assert (counted.assertion.name, counted.metric) == ("card is never null", False)


@pytest.mark.parametrize(
    ("name", "kind", "travels"),
    [("open", "custom_sql", True), ("plain", "custom_sql", False), ("plain", "row_count", True)],
)
def test_a_whole_tables_metric_travels_if_it_cannot_be_of_a_hidden_column(
    model, scoped, name, kind, travels
):
    assert Disclosure(model, scoped).of(check(name, None, kind=kind)).metric is travels


def test_a_link_that_names_something_withheld_is_left_out(model, scoped):
    disclosure = Disclosure(model, scoped)
    told = disclosure.of(check())
    assert disclosure.allows_link(told, "https://customer.example.com/runs/7")
    assert not disclosure.allows_link(told, "https://ci.example.com/runs?q=base%20pay")


@pytest.mark.parametrize(
    ("kind", "name", "is_value"),
    [
        ("min", "", True),
        ("columnValueMaxToBeBetween", "", True),
        ("expect_column_mean_to_be_between", "", True),
        ("MAXIMUM", "", True),
        ("range", "", True),
        ("sum_of_nulls", "", True),
        ("custom_sql", "Highest salary", True),
        ("custom_sql", "Minutes add up", False),
        ("not_null", "At most max 5", False),
        ("expect_table_row_count_to_be_between", "", False),
        ("accepted_values", "", False),
    ],
)
def test_a_statistic_is_a_data_value_and_a_count_is_not(kind, name, is_value):
    assert is_data_value(kind, name) is is_value
