"""Signing in, and what a check says of a tenant that is not ready."""

import pytest

from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.readiness import PERMISSIONS
from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.problems import BadInput
from tests.conformance.shop import STORES
from tests.publishing import about, warnings_of
from tests.servers.collibra.operating_model import id_of
from tests.servers.collibra.state import PUBLISHER


def health_of(tenant):
    (health,) = tenant.check().values()
    return health


def test_a_token_that_expires_in_mid_publish_is_renewed(tenant, fake):
    fake.token_uses = 12
    tenant.configure(connections=1)
    tenant.publish()
    assert fake.statuses[401] > 2
    assert tenant.names() == tenant.due()


def test_throttling_starts_no_job_twice(tenant, fake):
    tenant.publish()
    jobs = len(fake.jobs)
    fake.wipe()
    fake.faults.fail_one_in = 4
    tenant.configure(connections=1)
    tenant.publish()
    assert fake.statuses[429] > 2
    assert (len(fake.jobs), tenant.names()) == (2 * jobs, tenant.due())


def test_a_password_signs_in_and_the_api_path_may_be_given(tenant, fake):
    tenant.configure(auth_mode="basic", username="provisa", token=fake.secret)
    tenant.configure(endpoint=f"{fake.url}/rest/2.0/")
    health = health_of(tenant)
    assert (health.ok, health.warnings, fake.tokens) == (True, (), {})


def test_a_wrong_secret_is_told_from_a_wrong_address(tenant, fake):
    tenant.configure(client_secret="not-the-secret")
    health = health_of(tenant)
    assert health.reach is Reach.UNAUTHORIZED
    assert "invalid_client" in health.message
    tenant.configure(auth_mode="basic", username="provisa", token=fake.secret)
    tenant.configure(endpoint=f"{fake.url}/elsewhere")
    assert health_of(tenant).reach is Reach.UNREACHABLE


def test_being_taken_for_nobody_is_a_refusal_until_the_user_is_named(tenant, fake):
    fake.knows_current_user = False
    health = health_of(tenant)
    assert health.reach is Reach.UNAUTHORIZED
    assert "`user_id`" in health.message
    tenant.configure(user_id=PUBLISHER)
    assert health_of(tenant).ok


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"client_id": None}, "oauth needs `client_id`"),
        ({"auth_mode": "api_key"}, "needs a sign-in"),
        ({"types": {"Tabel": "Tabelle"}}, "`Tabel` is not one of"),
    ],
)
def test_unusable_settings_are_refused(tenant, settings, told):
    tenant.configure(**settings)
    with pytest.raises(BadInput, match=told):
        tenant.plan()


def test_a_new_tenant_is_told_all_that_it_lacks_and_is_sent_nothing(tenant, fake):
    for name in filter(words.is_our_own, words.WORDS):
        del fake.state.rows["attributeTypes"][id_of(name)]
    health = health_of(tenant)
    assert health.reach is Reach.UNPREPARED
    assert "attribute type `Provisa Mark`; create it as plain text" in health.message
    assert any("`Provisa Role`" in warning for warning in health.warnings)
    assert not tenant.try_publish().ok
    assert fake.writes == []


def test_what_only_some_assets_need_is_named_first_and_costs_only_those(tenant, fake):
    tenant.model["members"] = [{"id": "ana", "email": "ana@example.com", "roles": ["steward"]}]
    del fake.state.rows["attributeTypes"][id_of(words.TERM_ROLE)]
    del fake.state.rows["roles"][id_of(words.OWNER)]
    del fake.state.rows["relationTypes"][id_of(words.FEEDS)]
    lacks = ("attribute type `Provisa Role`", "role `Owner`", f"relation type `{words.FEEDS}`")
    warnings = health_of(tenant).warnings
    assert [sum(lack in warning for warning in warnings) for lack in lacks] == [1, 1, 1]
    assert fake.writes == []
    report = tenant.try_publish()
    assert {error.asset for error in report.errors} == {"city", "loyalty tier"}
    assert lacks[1] in about(warnings_of(report), "trade")[0]
    assert tenant.names() == tenant.due()


def test_missing_permissions_are_named(tenant, fake):
    state = fake.state
    state.global_permissions = []
    assert "may not create the top-level community" in health_of(tenant).warnings[0]
    tenant.configure(parent_community="Data Office")
    assert "no community `Data Office`" in health_of(tenant).message

    parent = tenant.view.call("POST", "/communities", {"name": "Data Office"})
    group = state.add("userGroups", PUBLISHER, _members=[PUBLISHER])
    role = state.add("roles", PUBLISHER, name="Publisher", permissions=list(PERMISSIONS[1:]))
    state.add(
        "responsibilities",
        PUBLISHER,
        role=role,
        owner={"id": group["id"]},
        baseResource={"id": parent["id"]},
    )
    (warning,) = health_of(tenant).warnings
    assert warning.endswith("`Data Office` has the permissions COMMUNITY_ADD, DOMAIN_ADD")
    role["permissions"] += ["COMMUNITY_ADD", "DOMAIN_ADD"]
    tenant.publish()
    assert health_of(tenant).warnings == ()
    assert tenant.view.named("/communities", tenant.org_id)["parent"]["id"] == parent["id"]


def test_renamed_types_are_found_by_id_or_by_the_setting(tenant, fake):
    fake.state.rows["assetTypes"][id_of("Table")]["name"] = "Tabelle"
    fake.state.rows["statuses"][id_of(words.RETIRED)]["name"] = "Fehlt"
    assert "status `Missing from source`" in health_of(tenant).message
    tenant.configure(types={words.RETIRED: "Fehlt"})
    tenant.publish()
    tenant.model.remove_table(STORES)
    tenant.publish()
    stores = tenant.view.asset("shop-db>public>stores")
    assert (stores["type"]["name"], stores["status"]["name"]) == ("Tabelle", "Fehlt")


def test_a_tenant_without_data_products_can_go_without(tenant, fake):
    del fake.state.rows["domainTypes"][id_of(words.PRODUCT_CATALOG)]
    assert any("`Data Product Catalog`" in e.message for e in tenant.try_publish().errors)
    tenant.configure(data_products=False)
    assert about(warnings_of(tenant.publish()), "trade") == [
        "not published, since `data_products` is off"
    ]
