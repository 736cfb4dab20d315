"""What a rule comes to cover stops being readable, whatever else fails."""

import pytest

from tests.conformance.shop import CUSTOMERS, ORDERS, masked_for, row_rule
from tests.publishing import about
from tests.servers.harness import ROLE
from tests.servers.unity_catalog.view import ticked

NARROWINGS = {
    "hidden": lambda model: model.hide(CUSTOMERS, "loyalty_tier"),
    "masked": lambda model: model.column(CUSTOMERS, "loyalty_tier").update(masks=masked_for(ROLE)),
    "row_rule": lambda model: model["rls_rules"].append(row_rule(CUSTOMERS, ROLE)),
}
FAILURES = {
    "the_schema": "^COMMENT ON SCHEMA",
    "all_but_removals": "^(?!DROP|ALTER SHARE .* REMOVE)",
    "all_but_new_queries": "^(?!SELECT|ALTER VIEW .* AS |COMMENT ON SCHEMA)",
}


@pytest.mark.parametrize("failing", FAILURES)
@pytest.mark.parametrize("narrowing", NARROWINGS)
def test_a_share_narrows_although_other_statements_fail(unity, narrowing, failing):
    unity.publish()
    assert "loyalty_tier" in unity.readable("customers")
    NARROWINGS[narrowing](unity.model)
    unity.model["data_products"][0]["purpose"] = "Another purpose."
    unity.model.table(ORDERS)["description"] = "One row for each basket."
    unity.fake.refused = FAILURES[failing]
    assert not unity.try_publish().ok
    assert "loyalty_tier" not in unity.readable("customers")
    assert narrowing != "row_rule" or unity.readable("customers") == set()

    unity.fake.refused = None
    unity.publish()
    kept = set() if narrowing == "row_rule" else {"id", "email", "birth_year"}
    assert unity.readable("customers") == kept
    assert unity.shared() == ["customers"] * bool(kept) + ["orders", "stores"]


def test_a_view_that_cannot_be_read_is_withdrawn_all_the_same(unity):
    unity.publish()
    NARROWINGS["masked"](unity.model)
    unity.configure(retries=0)
    unity.fake.faults.fail_reads = "_trade.customers"
    assert about(unity.try_publish().errors, CUSTOMERS)
    assert unity.readable("customers") == set()
    assert unity.shared() == ["orders", "stores"]


def test_a_wide_view_that_a_restore_brought_back_leaves_the_share_if_it_cannot_be_altered(unity):
    unity.publish()
    backup = unity.fake.save()
    NARROWINGS["masked"](unity.model)
    unity.publish()
    unity.fake.restore(backup)
    unity.fake.refused = "^ALTER VIEW"
    assert about(unity.try_publish().errors, CUSTOMERS)
    assert unity.shared() == ["orders", "stores"]


def test_a_view_in_someone_elses_share_is_emptied_since_it_cannot_be_dropped(unity):
    unity.publish()
    unity.view.sql("CREATE SHARE partners")
    unity.view.sql(f"ALTER SHARE partners ADD VIEW {ticked(unity.view.view_of(CUSTOMERS))}")
    NARROWINGS["row_rule"](unity.model)
    (error,) = about(unity.try_publish().errors, CUSTOMERS)
    assert "gives no rows" in error
    assert "partners" in error
    assert unity.readable("customers") == set()


def test_a_vanished_mask_widens_the_view_only_with_consent(unity):
    NARROWINGS["masked"](unity.model)
    unity.publish()
    unity.model.column(CUSTOMERS, "loyalty_tier")["masks"] = []
    for _ in ("with the store", "without it"):
        assert "--allow-widening" in about(unity.try_publish().errors, CUSTOMERS)[0]
        assert "loyalty_tier" not in unity.readable("customers")
        unity.lose_store()
    unity.publish(allow_widening=True)
    assert "loyalty_tier" in unity.readable("customers")
