"""Signing in, the rate limit, missing rights, and what a tenant refuses or ignores."""

import pytest

from provisa_dagster.catalogs.atlan.provider import AtlanProvider
from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.problems import BadInput
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES
from tests.publishing import about, warnings_of
from tests.servers.atlan import vendor_model
from tests.servers.atlan.fake import ADMIN_ROLE, CLIENT_ID
from tests.servers.faults import REFUSED


def use_oauth(atlan, secret):
    del atlan.settings["catalogs"][0]["api_key"]
    atlan.configure(client_id=CLIENT_ID, client_secret=secret)


def test_it_is_labelled_beta():
    assert (AtlanProvider.title, AtlanProvider.beta) == ("Atlan (beta)", True)


def test_an_oauth_token_that_expires_in_mid_publish_is_renewed(atlan):
    use_oauth(atlan, atlan.fake.secret)
    atlan.fake.token_uses = 15
    atlan.publish()
    assert len(atlan.fake.tokens) > 2
    assert atlan.names() == atlan.due()


def test_a_wrong_client_secret_is_told_as_such(atlan):
    use_oauth(atlan, "not-the-secret")
    (health,) = atlan.check().values()
    assert health.reach is Reach.UNAUTHORIZED
    assert "not-the-secret" not in health.message


def test_a_catalog_with_no_credential_is_bad_input(atlan):
    del atlan.settings["catalogs"][0]["api_key"]
    with pytest.raises(BadInput, match="needs `api_key`"):
        atlan.try_publish()


def test_the_pace_keeps_a_publish_under_the_rate_limit(atlan):
    atlan.fake.rate = 25, 0.5
    atlan.configure(requests_per_minute=1_800, retries=0)
    atlan.publish()
    assert len(atlan.fake.requests) > 25
    assert 429 not in atlan.fake.statuses


def test_a_block_with_no_retry_after_is_waited_out(atlan):
    atlan.fake.rate = 3, 0.2
    atlan.configure(block_wait_seconds=0.25, retries=1, connections=1)
    atlan.model["glossary_terms"] = []
    atlan.publish()
    assert atlan.fake.statuses[429]
    assert atlan.names() == atlan.due()


def test_a_tag_is_created_once_another_type_change_has_ended(atlan):
    atlan.fake.types_locked = 2
    atlan.publish()
    assert atlan.table(STORES).tags == ("audited",)


def test_policies_that_never_apply_are_told_and_the_next_publish_goes_on(atlan):
    atlan.fake.policy_lag_reads = 10**6
    atlan.configure(policy_wait_seconds=0.1)
    (cause,) = about(atlan.try_publish().errors, atlan.view.title)
    assert "policy_wait_seconds" in cause
    assert atlan.names() == []
    atlan.fake.lagging.clear()
    atlan.publish()
    (connection,) = atlan.view.titled("Connection")
    assert connection["attributes"]["adminRoles"] == [ADMIN_ROLE]
    assert atlan.names() == atlan.due()


def test_named_groups_administer_the_connection(atlan):
    atlan.configure(admin_groups=["platform"])
    atlan.publish()
    held = atlan.view.titled("Connection")[0]["attributes"]
    assert (held["adminGroups"], held.get("adminRoles")) == (["platform"], None)


def test_a_token_with_no_persona_publishes_tables_and_is_told_what_it_needs(atlan):
    atlan.fake.forbidden_types = ("AtlasGlossary", "DataDomain")
    report = atlan.try_publish()
    causes = " ".join(about(report.errors, atlan.view.title))
    assert "a glossary policy" in causes
    assert "a domain policy" in causes
    assert atlan.names() == atlan.due()
    assert any("`meanings`" in each for each in about(warnings_of(report), STORES))


def test_a_refused_column_is_named_and_costs_no_other(atlan):
    atlan.model.column(CUSTOMERS, "email")["description"] = "Something unwelcome."
    atlan.fake.faults.refuse_writes = "unwelcome"
    (error,) = atlan.try_publish().errors
    assert (error.asset, error.message) == (CUSTOMERS, f"column email: HTTP 400: {REFUSED}")
    assert atlan.columns(CUSTOMERS) == ["birth_year", "id", "loyalty_tier"]


def test_text_beyond_atlans_limit_is_refused_before_it_is_sent(atlan):
    atlan.model.table(STORES)["description"] = "x" * 100_001
    report = atlan.try_publish()
    assert "Atlan takes 100,000" in about(report.errors, STORES)[0]
    assert 500 not in atlan.fake.statuses
    assert atlan.names() == atlan.due(without=[STORES])


def test_an_attribute_that_the_tenant_drops_is_named(atlan):
    atlan.fake.dropped_attributes = ["columnCount"]
    warnings = about(warnings_of(atlan.publish()), ORDERS)
    assert warnings == ["Atlan accepted the write but did not apply `columnCount`"]


def test_a_table_emptied_but_not_archived_is_found_without_the_store(atlan):
    atlan.publish()
    atlan.model.remove_table(STORES)
    atlan.configure(retries=0)
    atlan.fake.faults.fail_writes = "deleteType"
    assert not atlan.try_publish().ok
    atlan.fake.heal()
    atlan.lose_store()
    atlan.publish()
    assert atlan.names() == atlan.due()
    assert atlan.view.terms() == ["loyalty tier"]


@pytest.mark.skipif(not vendor_model.is_installed(), reason="pyatlan is not installed")
@pytest.mark.parametrize(
    "attributes",
    [
        {"dataTyp": "int"},
        {"order": "1"},
        {"certificateStatus": "Good"},
        {"table": {"typeName": "View"}},
    ],
)
def test_the_fake_checks_entities_against_the_sdks_types(attributes):
    with pytest.raises(AssertionError):
        vendor_model.check_entity({"typeName": "Column", "attributes": attributes})
