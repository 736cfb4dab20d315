"""Paths and addresses that an org may not choose."""

import httpx
import pytest

from provisa_dagster.catalogs.settings import Engine
from provisa_dagster.model.document import Document
from provisa_dagster.model.references import References
from provisa_dagster.orgs.validation import Known, validate_settings
from provisa_dagster.problems import BadInput, Place
from provisa_dagster.store.location import home
from provisa_dagster.transport.addresses import AddressGuard
from provisa_dagster.transport.credential import Credential

OWN = "/admin/catalogs/own"
INTERNAL = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
    224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::"""


def test_the_guard_permits_only_public_addresses_and_what_the_operator_allows():
    assert [each for each in INTERNAL.split() if AddressGuard().permits([each])] == []
    assert AddressGuard().permits(["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"])
    assert not AddressGuard().permits(["8.8.8.8", "10.0.0.1"])
    allowing = AddressGuard(("10.1.0.0/16", "fd00::1", "catalog.example.com"))
    assert allowing.permits(["10.1.2.3", "fd00::1"]) and not allowing.permits(["10.2.0.1"])


def test_an_enforced_guard_judges_the_socket_whatever_the_settings_said(marquez):
    with httpx.Client(trust_env=False, verify=False) as client:
        with AddressGuard().enforced([]), pytest.raises(httpx.ConnectError, match="loopback"):
            client.get(marquez.url)
        assert not marquez.requests
        client.get(marquez.url)
    assert len(marquez.requests) == 1


def test_in_hosted_mode_a_private_address_needs_the_operators_leave(api, shop, fakes):
    inside = fakes.marquez()
    entry = inside.settings()["catalogs"][0] | {"id": "own", "retries": 0}
    api.list_orgs(shop, hosted=True, export_tier="free")
    for host in ("127.0.0.1", "localhost"):
        moved = entry | {"endpoint": inside.url.replace("127.0.0.1", host)}
        for method, path in (("PUT", OWN), ("POST", f"{OWN}/test")):
            assert "loopback" in api.refused(method, path, moved)["catalogs.own.endpoint"]
    proxied = {"proxy": inside.url, "api_key": "entered-again"}
    assert "loopback" in api.refused("PUT", "/admin/catalogs/main", proxied)["catalogs.main.proxy"]
    assert not inside.requests

    api.list_orgs(shop, hosted=True, export_tier="free", allow_addresses=["127.0.0.0/8"])
    api.call("PUT", OWN, entry)
    assert api.call("POST", f"{OWN}/test")["ok"]
    api.call("PUT", "/admin/metadata-export", {"targets": [{"catalog": "own", "role": "auditor"}]})

    api.list_orgs(shop, hosted=True, export_tier="free")
    inside.forget_requests()
    with api.daemon():
        report = api.call("POST", "/admin/metadata-export/publish")
    assert "loopback" in report["errors"][0]["message"] and report["run_url"] is None
    assert not inside.requests


def test_in_hosted_mode_the_operators_own_address_stays_usable(api, shop, marquez):
    api.list_orgs(shop, hosted=True, export_tier="free")
    config = api.get("/admin/catalogs/main")["config"]
    api.call("PUT", "/admin/catalogs/main", config | {"api_key": marquez.secret})
    assert api.call("POST", "/admin/catalogs/main/test")["ok"]


def test_a_saved_path_stays_in_the_orgs_own_folder(api, tmp_path, marquez):
    folder = home() / "orgs" / "shop"
    folder.mkdir(parents=True)
    (folder / "link").symlink_to(tmp_path)
    entry = {"provider": "files", "domains": ["*"]}
    for path in (str(tmp_path), "..", "../rival", "../shop2", "a/../../..", "link/x"):
        assert "own folder" in api.refused("PUT", OWN, entry | {"path": path})["catalogs.own.path"]
    bundle = {"ca_bundle": str(tmp_path / "ca.pem"), "api_key": marquez.secret}
    assert "catalogs.main.ca_bundle" in api.refused("PUT", "/admin/catalogs/main", bundle)
    api.call("PUT", OWN, entry | {"path": "~/out"})
    targets = [{"catalog": "own", "role": "catalog_reader"}]
    api.call("PUT", "/admin/metadata-export", {"targets": targets})
    with api.daemon():
        assert api.call("POST", "/admin/metadata-export/publish")["ok"]
    assert (folder / "~" / "out" / "shop" / "snapshot.json").exists()


def test_any_untrusted_document_is_confined_and_cannot_steer_the_engines_credential(tmp_path):
    engine = Engine(
        "databricks",
        Credential("databricks://token:t@host.invalid/?http_path=/sql/1.0/warehouses/a&catalog=c"),
    )
    known = Known("shop", [], lambda _: False, [], [], engine)
    catalogs = [
        {"id": "a", "provider": "files", "domains": ["*"], "path": str(tmp_path)},
        {"id": "b", "provider": "unity_catalog", "domains": ["*"], "proxy": "http://proxy.invalid"},
    ]
    document = Document.of({"catalogs": catalogs}, Place("a database"))
    assert len(validate_settings(document, known, References("shop")).catalogs) == 2
    with pytest.raises(BadInput) as refusal:
        validate_settings(document.untrusted(), known, References("shop"))
    assert [each.key[1:] for each in refusal.value.problems] == [(0, "path"), (1, "proxy")]
