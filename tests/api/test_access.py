"""Who may call what."""

import re

import pytest

from provisa_dagster.api.service import Options
from provisa_dagster.orgs.outline import outline_of
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.store.location import sqlite_file
from provisa_dagster.store.tokens import DATA_PRODUCT_READ, ORG_SETTINGS
from tests.serving.tenant import Tenant

EXISTING = {"catalog": "main", "product": "all", "table": "db.public.t0", "connection": "marts"}


def routes(api, names):
    """Every operation of the OpenAPI document that asks for a token."""
    found = [
        (method.upper(), re.sub(r"\{(\w+)\}", lambda part: names[part[1]], path))
        for path, operations in api.get("/openapi.json")["paths"].items()
        for method in operations
        if path != "/healthz"
    ]
    assert len(found) > 30
    return found


def bearing(token, **headers):
    return {"Authorization": f"Bearer {token}", **headers}


@pytest.fixture
def hosted(api, shop, tmp_path, fakes):
    others = [Tenant(tmp_path, org, {"main": fakes.folder()}) for org in ("rival", "small")]
    tiers = {
        "shop": {"tier": "premium"},
        "rival": {"tier": "enterprise"},
        "small": {"tier": "free"},
    }
    api.list_orgs(
        shop, *others, entries=tiers, hosted=True, tiers=["free", "premium", "enterprise"]
    )
    return api


def test_every_route_refuses_whoever_may_not_and_before_any_404(hosted, cli, marquez):
    api = hosted
    revoked = api.token()
    assert cli("tokens", "revoke", revoked).status == 0
    only = {right: api.token(rights=[right]) for right in (ORG_SETTINGS, DATA_PRODUCT_READ)}
    rival, small = api.token("rival"), api.token("small")
    audited = len(api.call("GET", "/admin/audit", headers=bearing(only[ORG_SETTINGS])))
    missing = dict.fromkeys(EXISTING, "missing")
    unrouted = [("GET", "/admin/nothing"), ("POST", "/data-products/a/b")]
    for method, path in {*routes(api, EXISTING), *routes(api, missing), *unrouted}:
        wrong = ORG_SETTINGS if path.startswith("/data-products") else DATA_PRODUCT_READ
        cases = [
            ({}, 401, "unauthorized"),
            (bearing("pvd_made_up"), 401, "unauthorized"),
            (bearing(revoked), 401, "unauthorized"),
            (bearing(rival, Host="shop.example.org"), 403, "forbidden"),
            (bearing(small), 403, "not_entitled"),
            *([] if path == "/admin/whoami" else [(bearing(only[wrong]), 403, "forbidden")]),
        ]
        for headers, status, code in cases:
            answer = api.client.request(method, path, headers=headers, content=b"{not json")
            got = (answer.status_code, answer.json()["code"])
            assert got == (status, f"metadata_export.{code}"), (method, path, headers)
    assert len(api.call("GET", "/admin/audit", headers=bearing(only[ORG_SETTINGS]))) == audited
    assert not marquez.requests


def test_the_host_names_the_org_or_else_the_token_does(hosted):
    token = hosted.token("rival")
    for host in ("rival.example.org", "RIVAL.example.org:8000", "api.example.org", "127.0.0.1"):
        identity = hosted.call("GET", "/admin/whoami", headers=bearing(token, Host=host))
        assert (identity["org"], identity["hosted"], identity["dagster_url"]) == (
            "rival",
            True,
            None,
        )
    hosted.call("GET", "/admin/whoami", headers=bearing(hosted.token("unlisted")), status=403)


def test_one_orgs_saves_and_audit_are_not_anothers(hosted):
    hosted.sign_in("rival")
    hosted.call("PUT", "/admin/catalogs/own", {"provider": "files", "path": "x", "domains": ["*"]})
    hosted.sign_in("shop")
    hosted.call("GET", "/admin/catalogs/own", status=404)
    assert [each["action"] for each in hosted.get("/admin/audit")] == ["token.create"]


def test_too_low_a_tier_loses_the_schedule_and_no_door_publishes_it(hosted, tmp_path, cli):
    small, shop = (outline_of(org, served_loader(org)) for org in ("small", "shop"))
    assert (small.cron, shop.refusal) == (None, None)
    assert shop.cron and "premium" in small.refusal
    result = cli("publish", str(tmp_path / "small.json"), "--org", "small")
    assert result.status == 2 and "premium" in result.err


def test_a_tier_counts_only_in_hosted_mode(api, shop):
    api.list_orgs(shop, entries={"shop": {"tier": "free"}})
    assert api.get("/admin/metadata-export")["entitled"]


def test_an_open_server_answers_only_its_own_page(api):
    assert api.call("GET", "/admin/whoami", headers={"Origin": api.url})["open"]
    for foreign in (
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "203.0.113.9"},
    ):
        refusal = api.call("POST", "/admin/model-changes", headers=foreign, status=403)
        assert refusal["code"] == "metadata_export.foreign_site"
    assert api.client.get("/docs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_an_open_server_with_several_orgs_asks_which(hosted):
    assert hosted.call("GET", "/admin/whoami", status=400)["params"]["orgs"][0] == "shop"
    assert (
        hosted.call("GET", "/admin/whoami", headers={"Host": "rival.localhost"})["org"] == "rival"
    )


def test_a_token_works_at_once_and_revoking_the_last_does_not_reopen(api, cli):
    made = cli("tokens", "create", "--org", "shop", "--right", ORG_SETTINGS, "--name", "ci")
    (token,) = made.out.splitlines()
    api.call("GET", "/admin/catalogs", status=401)
    api.call("GET", "/admin/catalogs", headers=bearing(token, Host="example.com"))
    listed = cli("tokens", "list").out
    stored = b"".join(each.read_bytes() for each in sqlite_file().parent.glob("store.db*"))
    assert token[-30:] not in listed and token[-30:].encode() not in stored
    assert cli("tokens", "revoke", listed.splitlines()[1].split()[0]).status == 0
    api.call("GET", "/admin/catalogs", headers=bearing(token), status=401)
    api.call("GET", "/admin/catalogs", status=401)
    assert cli("tokens", "revoke", "nothing").status == 2


def test_without_a_token_it_will_not_listen_beyond_loopback(cli):
    result = cli("api", "--host", "0.0.0.0")
    assert result.status == 2 and "tokens create" in result.err


def test_read_only_settings_refuse_every_save(api):
    api.service.options = Options(settings_read_only=True)
    for method, path in (
        ("PUT", "/admin/metadata-export"),
        ("POST", "/admin/metadata-export/reset"),
        ("POST", "/admin/catalogs"),
        ("PUT", "/admin/catalogs/main"),
        ("DELETE", "/admin/catalogs/main"),
        ("POST", "/admin/catalogs/main/reset"),
        ("POST", "/admin/catalogs/main/test"),
    ):
        refusal = api.call(method, path, {"id": "main"}, status=403)
        assert refusal["code"] == "metadata_export.read_only"
    assert api.call("POST", "/admin/catalogs/main/test")["ok"]


def test_the_page_and_the_reference_need_no_token_and_load_nothing_from_elsewhere(api):
    api.token()
    for path in ("/", "/admin", "/data-products?product=all", "/docs"):
        answer = api.client.get(path)
        assert answer.status_code == 200
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
        assert not re.search(r"""(src|href)=["']?(https?:)?//""", answer.text)
    assert "/admin/metadata-export/publish" in answer.text
