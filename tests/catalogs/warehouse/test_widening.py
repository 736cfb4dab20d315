"""A share stays as narrow as it was until somebody consents."""

import pytest

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.run import Publication
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, column, masked_for, row_rule
from tests.publishing import about
from tests.servers.harness import ROLE

CITY = f"{STORES}.city"


@pytest.fixture
def relaxed(account):
    """Published under a mask and a row rule, both of which have since left the model."""
    account.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    account.model["rls_rules"] = [row_rule(CUSTOMERS, ROLE)]
    account.publish()
    account.model.column(STORES, "city")["masks"] = []
    account.model["rls_rules"] = []
    return account


def waiting(report):
    assert all("--allow-widening" in error.message for error in report.errors)
    return [error.asset for error in report.errors]


@pytest.mark.parametrize("store", ["kept", "lost"])
def test_it_waits_every_time_while_all_that_narrows_lands(relaxed, store):
    if store == "lost":
        relaxed.lose_store()
    relaxed.model.column(ORDERS, "amount")["masks"] = masked_for(ROLE)
    for _ in range(2):
        assert waiting(relaxed.try_publish()) == [CUSTOMERS, CITY]
        assert relaxed.names() == [ORDERS, STORES]
        assert (relaxed.columns(STORES), relaxed.columns(ORDERS)) == (["id"], ["buyer_id", "id"])
    relaxed.publish(allow_widening=True)
    assert (relaxed.names(), relaxed.columns(STORES)) == (relaxed.due(), ["city", "id"])
    assert relaxed.sent_by(relaxed.publish) == []


def test_one_view_can_narrow_and_wait_at_once(relaxed):
    relaxed.model.table(STORES)["columns"].append(column("opened_on"))
    relaxed.model.column(STORES, "id")["masks"] = masked_for(ROLE)
    assert CITY in waiting(relaxed.try_publish())
    assert relaxed.columns(STORES) == ["opened_on"]


def test_consent_is_good_for_one_revision(relaxed):
    with relaxed.store() as store:
        publication = Publication(OrgLoader(relaxed.org()), store)
        stale = Options(allow_widening=True, revision="an-earlier-one")
        (report,) = publication.publish(publication.effective.select(None), stale)
    assert waiting(report) == [CUSTOMERS, CITY]


def test_a_detour_through_being_hidden_does_not_get_round_it(relaxed):
    relaxed.model.hide(STORES, "city")
    assert waiting(relaxed.try_publish()) == [CUSTOMERS]
    relaxed.model.column(STORES, "city")["visible_to"] = ["*"]
    assert CITY in waiting(relaxed.try_publish())


def test_a_new_view_over_what_waits_waits_too(relaxed):
    relaxed.model.table(TOTALS).update(
        materialize=True,
        view_sql="SELECT id, city AS town FROM public.stores",
        columns=[column("id"), column("town")],
    )
    relaxed.model.table(TOTALS)["table"] = "towns"
    assert "__derived__.views.towns.town" in waiting(relaxed.try_publish())
    assert relaxed.columns("__derived__.views.towns") == ["id"]


def test_a_rule_is_remembered_although_its_publish_failed(account):
    account.publish()
    account.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    account.fake.faults.refuse_writes = "CREATE OR REPLACE"
    account.try_publish()
    account.fake.heal()
    account.model.column(STORES, "city")["masks"] = []
    assert about(account.try_publish().errors, CITY)
    assert account.columns(STORES) == ["id"]


def test_with_no_store_and_no_listing_of_our_shares_nothing_is_written(relaxed):
    relaxed.lose_store()
    relaxed.fake.faults.fail_reads = "SHOW SHARES"
    assert relaxed.sent_by(relaxed.try_publish) == []
    relaxed.fake.heal()
    assert waiting(relaxed.try_publish()) == [CUSTOMERS, CITY]
