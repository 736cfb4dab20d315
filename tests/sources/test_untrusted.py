"""A model in a database or an API is not the operator's own, and its URL is a secret."""

import logging
from pathlib import Path

import pytest

from provisa_dagster.model.references import SECRETS_DIR
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.orgs.listing import ORGS_VARIABLE, read_orgs, write_orgs
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.outline import stored_outlines
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.run import check, publish
from provisa_dagster.publish.watch import Watch
from provisa_dagster.sources.location import parse_url, shown
from provisa_dagster.sources.open import open_source
from provisa_dagster.store.location import home as state
from provisa_dagster.store.store import Store
from tests.cli.conftest import cli  # noqa: F401
from tests.conformance.shop import STORES, Shop
from tests.servers.harness import ROLE, settings_for
from tests.servers.model_api import LiveProvisa
from tests.servers.openlineage.fake import FakeMarquez
from tests.serving.server import eventually, save
from tests.sources.homes import ORG, home_of

SECRET = "s3cr3t"


@pytest.fixture(params=["sqlite", "provisa", "workspace"])
def home(request, tmp_path):
    with home_of(request.param, request, tmp_path) as found:
        yield found


def test_its_text_reaches_only_allowed_variables(cli, home, monkeypatch):  # noqa: F811
    monkeypatch.setenv("OPERATORS", SECRET)
    shop = Shop()
    shop.table(STORES)["description"] = "${OPERATORS} ${env:OPERATORS:-none} ${scope:ORG}"
    home.put(shop | {"members": [{"id": "${env:OPERATORS}", "roles": ["steward"]}]})
    command = ("snapshot", home.location, "--org", ORG, "--role", ROLE)
    printed = cli(*command).out
    assert "${OPERATORS} none acme" in printed and SECRET not in printed
    assert f"{SECRET} {SECRET} acme" in cli(*command, "--allow-env", "OPERATORS").out


@pytest.mark.parametrize("home", ["provisa"], indirect=True)
def test_it_cannot_choose_an_org_id_that_is_a_path_or_a_variable(home, monkeypatch):
    monkeypatch.setenv("OPERATORS", SECRET)
    for written in ("../rival", "${env:OPERATORS}"):
        home.put(Shop() | {"default_org_id": written})
        with pytest.raises(BadInput, match="An org's id is"):
            open_source(home.location).load()
    home.put(Shop() | {"control_plane": {"org_id": "${env:ORG_ID:-default}"}})
    assert open_source(home.location).load().org == "default"


def test_it_cannot_name_a_file(home, tmp_path):
    save(tmp_path / "more.json", {"domains": [{"id": "more"}]})
    home.put(Shop() | {"includes": [str(tmp_path / "more.json")]})
    with pytest.raises(BadInput, match="cannot include a file"):
        load_org(Org(home.location, ORG))


def test_its_paths_stay_in_the_orgs_folder(home, tmp_path):
    home.put(Shop() | settings_for("files", path=str(tmp_path / "out")))
    with pytest.raises(BadInput, match="own folder"):
        load_org(Org(home.location, ORG))
    home.put(Shop() | settings_for("files", path="out"))
    with Store.open() as store:
        assert publish(Org(home.location, ORG), store).ok
    assert (state() / "orgs" / ORG / "out" / ORG / "snapshot.json").exists()


def test_its_credentials_and_endpoints_are_held_to_the_orgs_terms(home, tmp_path, monkeypatch):
    def health(**terms):
        save(tmp_path / "orgs.json", {"orgs": [entry], **terms})
        (answer,) = check(load_org(Org(home.location, ORG))).values()
        return answer

    monkeypatch.setenv(ORGS_VARIABLE, str(tmp_path / "orgs.json"))
    entry = {"id": ORG, "model": home.location}
    with FakeMarquez() as marquez:
        monkeypatch.setenv("KEY", marquez.secret)
        settings = marquez.settings()
        settings["catalogs"][0]["api_key"] = "${env:KEY}"
        home.put(Shop() | settings)
        with pytest.raises(BadInput, match="allow_env"):
            health()
        entry["allow_env"] = ["KEY"]
        assert "loopback" in health(hosted=True).message and not marquez.requests
        assert health().ok


def test_its_engine_url_is_guarded_under_the_operators_own_catalog(home, tmp_path, monkeypatch):
    url = "databricks://token:t@host.invalid/?http_path=/sql/1.0/warehouses/a&catalog=c"
    home.put(Shop() | {"federation_engine": "databricks", "federation_engine_url": url})
    save(tmp_path / "settings.json", settings_for("unity_catalog"))
    org = Org(home.location, ORG, str(tmp_path / "settings.json"), listed=True, hosted=True)
    assert load_org(org).settings.catalogs["unity_catalog"].guard is not None
    monkeypatch.setenv("PROVISA_ENGINE_URL", url)
    assert load_org(org).settings.catalogs["unity_catalog"].guard is None


@pytest.mark.parametrize(
    ("location", "wanted"),
    [
        ("postgresql://me:{}@db:5432/models?sslmode=require", "postgresql://db:5432/models"),
        ("postgresql://me:a@{}/b:c@db/models", "postgresql://db/models"),
        ("postgresql://db/models?password={}", "postgresql://db/models"),
        ("postgresql://db/models?password=a@{}", "the model's URL"),
        ("postgresql://me:{}#@db/models", "the model's URL"),
        ("postgresql://me:{}", "postgresql://..."),
        ("postgresql:/me:{}@db/models", "the model's URL"),
        ("jdbc:sqlserver://db;password={}", "jdbc:sqlserver://..."),
        ("https://{}@[::1]:8443/workspaces/a#x", "https://[::1]:8443/workspaces/a"),
        ("https://host/?token={}", "https://host/"),
        ("https://${{env:HOST:-{}@host}}/a", "https://.../a"),
        ("sqlite:///me@home/models.db", "sqlite:///me@home/models.db"),
        ("models/a@b.yaml", "models/a@b.yaml"),
    ],
)
def test_a_url_is_shown_without_its_secret(location, wanted):
    assert shown(location.format(SECRET)) == wanted


def test_a_password_needs_no_escaping_and_may_be_a_secret_file(tmp_path, monkeypatch):
    monkeypatch.setenv(SECRETS_DIR, str(tmp_path))
    (tmp_path / "db@prod").write_text("a%40/?#:@\n")
    passwords = {"a@b/c:d": "a@b/c:d", "a%3Fb": "a?b", "${secret:db@prod}": "a%40/?#:@"}
    for written, meant in passwords.items():
        entry = {"id": ORG, "model": f"postgresql://me:{written}@db/models"}
        save(tmp_path / "orgs.json", {"orgs": [entry]})
        url = parse_url(read_orgs(tmp_path / "orgs.json")[ORG].model, ORG)
        assert (url.user, url.password, url.rest) == ("me", meant, "db/models")


def test_no_command_repeats_a_password(cli, capfd):  # noqa: F811
    save(Path("shop.json"), Shop())
    with LiveProvisa() as server:
        server.faults.unauthorized = True  # and it quotes the token
        refusing = server.url.replace("://", f"://:{SECRET}@")
        for location in (
            refusing,
            f"{server.url}?token={SECRET}",
            f"https://me:{SECRET}",
            f"postgresql://me:{SECRET}",
            f"postgres:/me:{SECRET}@db",
            f"mysql://me:{SECRET}@db/models",
            f"sqlite:///none.db?password={SECRET}",
        ):
            for command in (
                ("validate", location),
                ("plan", "shop.json", "--against", location),
                ("model", "import", location, "--to", "sqlite:///copy.db"),
                ("serve", location, location),
            ):
                result = cli(*command)
                assert result.status and "error: " in result.err and SECRET not in result.err
        assert SECRET not in cli("model", "import", "shop.json", "--to", refusing).err
        with pytest.raises(SystemExit):
            cli("validate", "shop.json", refusing)
        assert f"unrecognized arguments: {server.url}" in capfd.readouterr().err


def test_a_served_url_reaches_no_file_and_no_log(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with LiveProvisa() as server, Store.open() as store:
        server.put(ORG, Shop() | {"domains": []})
        environment = write_orgs(state() / "orgs.json", [Org(server.location(), ORG)])
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        watch = Watch(store)
        eventually(lambda: watch.poll() or watch.settled, "a look", every=0.02)
        assert server.url in stored_outlines(store)[ORG].problem
        server.faults.unauthorized, watch = True, Watch(store)
        eventually(lambda: watch.poll() or watch.settled, "a look", every=0.02)
        assert "HTTP 401" in caplog.text
        kept = [path.read_bytes() for path in state().iterdir() if path.is_file()]
        assert server.secret.encode() not in b"".join([*kept, caplog.text.encode()])
