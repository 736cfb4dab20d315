"""A credential goes to the address that it was given for, and nowhere else."""

import pytest

from provisa_dagster.model.references import SECRETS_DIR
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.store import sealing
from provisa_dagster.store.location import home

MAIN = "/admin/catalogs/main"
OWN = "/admin/catalogs/own"


@pytest.fixture
def other(fakes):
    """A second catalog, with a credential of its own."""
    started = fakes.marquez()
    started.secret = "saved-secret-91b2d4"
    return started


@pytest.fixture
def own(api, other):
    api.call("PUT", OWN, other.settings()["catalogs"][0] | {"id": "own", "retries": 0})
    return other


def reach(api, path=OWN, draft=None):
    return api.call("POST", f"{path}/test", draft)["reach"]


def test_a_wrong_url_and_a_wrong_token_get_different_answers(api, own, fakes):
    website = fakes.marquez()
    website.faults.impostor = True
    wrong_url = api.call("POST", f"{OWN}/test", {"endpoint": website.url, "api_key": own.secret})
    wrong_key = api.call("POST", f"{OWN}/test", {"api_key": "mistyped"})
    assert (wrong_url["reach"], wrong_key["reach"]) == ("unreachable", "unauthorized")
    assert "address" in wrong_url["error"] and "credential" in wrong_key["error"]
    wrong_path = {"endpoint": f"{own.url}/x", "api_key": own.secret}
    assert "check `endpoint`" in api.call("POST", f"{OWN}/test", wrong_path)["warnings"][0]
    assert reach(api) == "ok"


def test_it_is_kept_when_absent_and_removed_when_cleared(api, own):
    config = api.get(OWN)["config"]
    assert (config["api_key_set"], config["token_set"]) == (True, False)
    api.call("PUT", OWN, config | {"timeout_seconds": 20})
    assert reach(api) == "ok"
    for path in (OWN, MAIN):
        assert not api.call("PUT", path, {"api_key": ""})["config"]["api_key_set"]
        assert reach(api, path) == "unauthorized"


def test_it_is_in_no_answer_log_or_file(api, own, marquez, caplog):
    own.faults.unauthorized = True  # which quotes it
    targets = [{"catalog": "own", "role": "catalog_reader"}]
    api.call("PUT", "/admin/metadata-export", {"targets": targets})
    with api.daemon():
        assert not api.call("POST", "/admin/metadata-export/publish")["ok"]
    api.call("POST", "/admin/metadata-export/health")
    for bad in ({"api_key": [own.secret]}, {"apikey": own.secret}, {"domains": own.secret}):
        api.refused("PUT", OWN, bad)
    api.refused("PUT", OWN, {"endpoint": f"http://me:{own.secret}@127.0.0.1", "api_key": ""})
    api.refused("PUT", OWN, [own.secret])
    for path in ("catalogs", "metadata-export", "audit", "reports", "targets", "plan"):
        api.get(f"/admin/{path}")
    files = (each.read_bytes().decode("latin-1") for each in home().rglob("*") if each.is_file())
    seen = "\n".join([*api.heard, caplog.text, *files])
    assert "not accepted" in seen
    assert own.secret not in seen and marquez.secret not in seen


@pytest.mark.parametrize("path", [MAIN, OWN])
def test_it_does_not_follow_its_catalog_to_a_new_address(api, own, fakes, path):
    elsewhere = fakes.marquez()
    name = path.rpartition("/")[2]
    for move in ({"endpoint": elsewhere.url}, {"proxy": elsewhere.url}, {"ca_bundle": "own.pem"}):
        for method, route in (("PUT", path), ("POST", f"{path}/test")):
            assert "again" in api.refused(method, route, move)[f"catalogs.{name}.api_key"]
    assert api.refused("PUT", "/admin/metadata-export", {"endpoint": elsewhere.url})
    assert not elsewhere.requests
    api.call("PUT", path, {"endpoint": elsewhere.url, "api_key": "entered-again"})
    reach(api, path)
    api.call("PUT", path, {"api_key": None})
    reach(api, path)
    sent = {each.headers.get("Authorization") for each in elsewhere.requests}
    assert sent == {"Bearer entered-again", None}


def test_another_provider_starts_without_it(api, marquez):
    saved = api.call("PUT", MAIN, {"provider": "datahub", "endpoint": marquez.url})
    assert not saved["config"]["api_key_set"] and "api_key" in saved["hides"]


def test_neither_side_of_a_later_edit_of_the_file_sends_it_astray(api, shop, marquez, other):
    api.call("PUT", MAIN, {"api_key": "saved-for-the-first"})
    shop.catalog_settings["endpoint"] = other.url
    shop.save()
    assert "enter it again" in api.call("POST", f"{MAIN}/test")["error"]
    assert not other.requests

    api.call("PUT", MAIN, {"endpoint": marquez.url, "api_key": marquez.secret})
    shop.catalog_settings |= {"auth_mode": "bearer", "token": other.secret}
    shop.save()
    assert "enter it again" in api.call("POST", f"{MAIN}/test")["error"]
    assert not marquez.requests


def test_a_files_references_survive_a_save_of_the_form(api, shop, marquez, monkeypatch):
    monkeypatch.setenv("SHOP_URL", marquez.url)
    monkeypatch.setenv("SHOP_KEY", marquez.secret)
    monkeypatch.setenv("SHOP_ROLE", "auditor")
    shop.catalog_settings |= {"endpoint": "${SHOP_URL}", "api_key": "${SHOP_KEY}"}
    shop.save()
    api.call("PUT", MAIN, api.get(MAIN)["config"] | {"domains": ["sales"]})
    assert reach(api, MAIN) == "ok"
    targets = [{"catalog": "main", "role": "${SHOP_ROLE}"}]
    assert "'${SHOP_ROLE}'" in str(
        api.refused("PUT", "/admin/metadata-export", {"targets": targets})
    )


def test_a_saved_reference_reaches_only_allowed_variables(api, own, shop, monkeypatch, cli):
    monkeypatch.setenv("OPERATORS", "operators-own")
    monkeypatch.setenv("SHOP_KEY", own.secret)
    api.list_orgs(shop, entries={"shop": {"allow_env": ["SHOP_KEY"]}})
    for written in ("${OPERATORS}", "a${env:OPERATORS}", "${OPERATORS:-x}", "${env:OPERATORS:-x}"):
        assert "allow_env" in api.refused("PUT", OWN, {"api_key": written})["catalogs.own.api_key"]
    api.call("PUT", OWN, {"api_key": "${SHOP_KEY}", "username": "${OPERATORS}"})
    assert served_loader("shop").load().settings.catalogs["own"].catalog.username == "${OPERATORS}"
    assert reach(api) == "ok"
    assert cli("check", str(shop.file), "--org", "shop", "--catalog", "own").status == 0
    api.list_orgs(shop)
    assert "allow_env" in api.call("POST", f"{OWN}/test")["error"]


def test_a_saved_reference_reaches_only_the_orgs_own_secrets(api, own, tmp_path, monkeypatch):
    monkeypatch.setenv(SECRETS_DIR, str(tmp_path / "secrets"))
    for name in ("operators", "orgs/rival/key", "orgs/shop/mine"):
        (tmp_path / "secrets" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "secrets" / name).write_text(own.secret)
    for name in ("operators", "orgs/rival/key"):
        answer = api.call("POST", f"{OWN}/test", {"api_key": f"${{secret:{name}}}"})
        assert "cannot be read" in answer["error"]
    assert api.refused("PUT", OWN, {"api_key": "${secret:../rival/key}"})
    assert not own.requests
    assert reach(api, draft={"api_key": "${secret:mine}"}) == "ok"


def test_rotating_the_key_file_keeps_credentials_and_the_revision(api, own, cli):
    first, revision = sealing.key_file().read_text(), served_loader("shop").revision()
    assert sealing.key_file().stat().st_mode & 0o077 == 0
    for _ in range(2):
        assert "1 credential" in cli("keys", "rotate").out
        assert reach(api) == "ok"
    assert first.strip() not in sealing.key_file().read_text()
    assert served_loader("shop").revision() == revision
    sealing.key_file().write_text(first)
    assert "key that this process does not have" in api.call("POST", f"{OWN}/test")["error"]
    assert cli("keys", "rotate").status == 2
    assert sealing.key_file().read_text() == first


def test_rotating_to_a_key_in_the_environment(api, own, cli, monkeypatch):
    monkeypatch.setenv(sealing.KEYS_VARIABLE, cli("keys", "generate").out.strip())
    assert cli("keys", "rotate").status == 0
    sealing.key_file().unlink()
    assert reach(api) == "ok"
