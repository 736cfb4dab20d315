"""Signing in, settings, and what happens when one of the four hosts fails."""

import subprocess
import sys

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.catalogs.purview.settings import PurviewSettings
from provisa_dagster.problems import BadInput
from tests.catalogs.purview.conftest import named, told
from tests.conformance.shop import CUSTOMERS, STORES
from tests.publishing import about
from tests.servers.atlas import model
from tests.servers.purview.entra import CLIENT, TENANT
from tests.servers.purview.fake import FakePurview


def health_with(trial, **settings):
    trial.configure(retries=0, **settings)
    (health,) = trial.check().values()
    return health


def test_tokens_that_expire_in_mid_publish_are_renewed(purview):
    purview.configure(connections=1)
    purview.fake.token_uses = 9
    purview.publish()
    assert purview.fake.statuses[401] >= 3
    assert named(purview, "dataProducts", "Trade")["status"] == "PUBLISHED"


def test_throttling_on_every_host_costs_nothing(purview):
    purview.fake.faults.fail_one_in = 15
    purview.publish()
    assert purview.fake.statuses[429] >= 2
    assert purview.view.assets("dataProducts", named(purview, "dataProducts", "Outlets")) == [
        STORES
    ]


def test_signing_in_asks_for_nothing_else_and_sends_no_telemetry(purview):
    assert health_with(purview).warnings == ()
    signing_in = [each for each in purview.fake.requests if "Authorization" not in each.headers]
    assert {each.path.removeprefix(f"/{TENANT}") for each in signing_in} == {
        "/v2.0/.well-known/openid-configuration",
        "/oauth2/v2.0/token",
    }
    assert not [name for each in signing_in for name in each.headers if "client" in name.lower()]


@pytest.mark.parametrize(
    ("setting", "value", "code"),
    [
        ("entra_client_secret", "not-the-secret", "AADSTS7000215"),
        ("entra_client_id", TENANT, "AADSTS700016"),
        ("entra_tenant_id", CLIENT, "AADSTS90002"),
    ],
)
def test_entras_own_reason_is_told(purview, setting, value, code):
    health = health_with(purview, **{setting: value})
    assert health.reach is Reach.UNAUTHORIZED
    assert code in health.message


def test_signing_in_goes_through_the_proxy_and_reads_the_ca_bundle(purview, tmp_path):
    with FakePurview() as proxy:
        assert not health_with(purview, proxy=proxy.url).ok
        assert proxy.requests[0].path.startswith(f"{purview.fake.url}/{TENANT}/")
    (bundle := tmp_path / "authorities.pem").write_text("not a certificate")
    assert "ca_bundle" in health_with(purview, proxy=None, ca_bundle=str(bundle)).message
    assert purview.fake.requests == []


def test_check_names_what_an_admin_must_still_do(purview, monkeypatch):
    purview.fake.may_read_users = False
    purview.fake.domains.clear()
    warnings = "\n".join(health_with(purview, endpoint=f"{purview.fake.url}/catalog").warnings)
    assert "User.Read.All" in warnings
    assert "trade: not sent to the Unified Catalog, which has no governance domain" in warnings
    monkeypatch.delitem(model.ATTRIBUTES, "rdbms_column")
    health = health_with(purview)
    assert health.reach is Reach.UNPREPARED
    assert "rdbms_column" in health.message


def test_a_unified_catalog_that_never_answers_holds_up_no_revocation(purview):
    purview.publish()
    purview.model.hide(CUSTOMERS)
    purview.configure(retries=0, timeout_seconds=2)
    purview.fake.catalog_answers.clear()
    report = purview.try_publish()
    assert "timed out" in told(report.errors, "trade")
    assert any("still in the catalog" in each for each in about(report.errors, CUSTOMERS))
    assert CUSTOMERS not in purview.names()
    purview.fake.catalog_answers.set()
    purview.configure(timeout_seconds=30)
    purview.publish()
    assert "customers" not in purview.text()


def test_atlas_with_entra_reaches_the_data_map_alone(purview):
    (catalog,) = purview.settings["catalogs"]
    catalog.update(provider="atlas", collection_id="sales1")
    del catalog["unified_catalog_endpoint"], catalog["graph_endpoint"]
    purview.publish()
    assert purview.names() == purview.due()
    assert sorted(purview.view.terms()) == ["city", "loyalty tier"]
    assert {each.path.split("/")[1] for each in purview.fake.requests} == {TENANT, "datamap"}

    stores, collections = purview.table(STORES).id, purview.fake.state.collections
    assert collections[stores] == "sales1"
    collections[stores] = "moved"
    purview.model.table(STORES)["description"] = "Where we sell."
    purview.publish()
    assert (purview.table(STORES).description, collections[stores]) == ("Where we sell.", "moved")


@pytest.mark.parametrize(
    ("setting", "value", "remedy"),
    [
        ("entra_tenant_id", "example.onmicrosoft.com", "GUID"),
        ("entra_client_secret", None, "needs `entra_client_secret`"),
        ("entra_authority", "http://login.example.com", "https://"),
    ],
)
def test_bad_settings_are_refused_without_connecting(purview, setting, value, remedy):
    purview.configure(**{setting: value})
    with pytest.raises(BadInput, match=remedy):
        purview.plan()


def test_the_unified_catalog_is_by_default_the_tenants_own_host():
    settings = PurviewSettings(
        id="purview",
        provider="purview",
        domains=["*"],
        endpoint="https://purview.example.com",
        entra_tenant_id=TENANT,
        entra_client_id=CLIENT,
        entra_client_secret="unused",
    )
    assert settings.unified_catalog == f"https://{TENANT}-api.purview-service.microsoft.com"


def test_importing_the_provider_imports_neither_msal_nor_httpx():
    script = (
        "import sys, provisa_dagster.catalogs.purview.provider; "
        "sys.exit(bool({'httpx', 'msal'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
