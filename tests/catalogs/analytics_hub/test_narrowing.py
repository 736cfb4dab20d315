"""What a rule comes to cover stops being readable, whatever else fails."""

import pytest

from tests.conformance.shop import CUSTOMERS, ORDERS, masked_for, row_rule
from tests.publishing import about
from tests.servers.harness import ROLE

NARROWINGS = {
    "hidden": lambda model: model.hide(CUSTOMERS, "loyalty_tier"),
    "masked": lambda model: model.column(CUSTOMERS, "loyalty_tier").update(masks=masked_for(ROLE)),
    "row_rule": lambda model: model["rls_rules"].append(row_rule(CUSTOMERS, ROLE)),
}
FAILURES = {
    "analytics_hub": r"^\w+ /v1/",
    "all_but_deletions": "^(PATCH|POST) /(v1|bigquery)/",
    "all_but_new_queries": "^DELETE|^PATCH (?!.*useLegacySql)",
    "all_but_access_lists": "^DELETE|^PATCH (?!.*UPDATE_ACL)",
    "reading_the_view": "^GET .*_trade/tables/customers",
}


@pytest.mark.parametrize("narrowing", NARROWINGS)
def test_a_share_narrows_although_other_requests_fail(project, narrowing):
    project.publish()
    wide, store = project.fake.save(), project.stores[-1].read_bytes()
    NARROWINGS[narrowing](project.model)
    project.model["data_products"][0]["purpose"] = "Another purpose."
    project.model.table(ORDERS)["description"] = "One row for each basket."
    for name, pattern in FAILURES.items():
        project.fake.restore(wide)
        project.lose_store()
        project.stores[-1].write_bytes(store)
        assert "loyalty_tier" in project.readable("customers")
        project.fake.refused = pattern
        project.fake.forget_requests()
        project.try_publish()
        assert project.fake.statuses[403], name
        assert "loyalty_tier" not in project.readable("customers"), name
        assert narrowing != "row_rule" or project.readable("customers") == set(), name
        assert project.readable("stores") == {"id", "city"}, name

    project.fake.refused = None
    project.publish()
    kept = set() if narrowing == "row_rule" else {"id", "email", "birth_year"}
    assert project.readable("customers") == kept


def test_a_wide_view_that_a_restore_brought_back_goes_if_it_cannot_be_altered(project):
    project.publish()
    backup = project.fake.save()
    NARROWINGS["masked"](project.model)
    project.publish()
    project.fake.restore(backup)
    project.fake.refused = "^PATCH"
    assert about(project.try_publish().errors, CUSTOMERS)
    assert project.readable("customers") == set()


def test_a_vanished_mask_widens_the_view_only_with_consent(project):
    NARROWINGS["masked"](project.model)
    project.publish()
    project.model.column(CUSTOMERS, "loyalty_tier")["masks"] = []
    for _ in ("with the store", "without it"):
        assert "--allow-widening" in about(project.try_publish().errors, CUSTOMERS)[0]
        assert "loyalty_tier" not in project.readable("customers")
        project.lose_store()
    project.publish(allow_widening=True)
    assert "loyalty_tier" in project.readable("customers")
