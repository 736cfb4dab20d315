"""What every source promises, whatever holds the model."""

import json
import sys
from contextlib import contextmanager
from datetime import date

import pytest

from provisa_dagster.model.build import build_model
from provisa_dagster.model.document import Document
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput, OutOfReach, Place
from provisa_dagster.publish.backlog import claim_due
from provisa_dagster.publish.run import publish
from provisa_dagster.publish.watch import OrgWatch
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.document import snapshot_json
from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.portable import as_read
from provisa_dagster.store.store import Store
from tests.api.running import Api
from tests.cli.conftest import cli  # noqa: F401
from tests.conformance.shop import CUSTOMERS, STORES, Shop
from tests.servers.harness import ROLE, settings_for
from tests.serving.server import save
from tests.sources.homes import ORG, home_of
from tests.store.conftest import postgres  # noqa: F401

KINDS = ["yaml", "json", "xlsx", "list", "folder", "sqlite", "provisa", "workspace"]
_IO = ("socket.connect", "sqlite3.connect", "open", "os.scandir", "os.listdir")
_listeners = []
sys.addaudithook(lambda *event: _listeners and event[0] in _IO and _listeners[0].append(event))


@pytest.fixture(params=[*KINDS, pytest.param("postgres", marks=pytest.mark.live)])
def home(request, tmp_path):
    with home_of(request.param, request, tmp_path) as found:
        yield found


@pytest.fixture
def shop(home):
    model = Shop()
    model["data_products"][0]["version"] = "1.10"
    model.table(STORES)["description"] = '=SUM(A1) "Zürich" 🏬\n007: no'
    home.put(model)
    return model


@pytest.fixture
def source(home, shop):
    return open_source(home.location, org=ORG)


@pytest.fixture
def settings(tmp_path):
    save(tmp_path / "settings.json", settings_for("files", path="out"))
    return str(tmp_path / "settings.json")


def snapshot_of(model):
    scoped = build_snapshot(model, ROLE, ("*",), today=date(2030, 1, 1))
    return json.loads(snapshot_json(scoped.snapshot))


@contextmanager
def noting_io():
    _listeners.append(heard := [])
    try:
        yield heard
    finally:
        _listeners.clear()


def test_constructing_does_no_io_and_what_is_not_there_is_never_an_empty_model(home):
    if hasattr(home, "server"):
        home.server.faults.unauthorized = True
    open_source(home.location)  # its modules are read here
    with noting_io() as heard:
        source = open_source(home.location, org=ORG)
    assert heard == []
    with pytest.raises((BadInput, OutOfReach)):
        source.load()


def test_the_same_model_gives_the_same_snapshot(source, shop):
    direct = build_model(Document.of(as_read(dict(shop)), Place("a test")), ORG)
    assert snapshot_of(source.load()) == snapshot_of(direct)
    assert len(snapshot_of(direct)["tables"]) == 4


def test_a_model_is_cached_until_its_revision_moves_or_the_cache_is_cleared(source, shop, home):
    first = source.load()
    assert source.load() is first and source.revision() == first.revision
    source.clear_cache()
    again = source.load()
    assert again is not first and again.revision == first.revision
    shop.table(STORES)["description"] = "Edited."
    home.put(shop)
    assert source.revision() != first.revision
    assert source.load().tables[STORES].description == "Edited."
    assert source.load().revision == source.revision() == source.document().revision


def test_a_draft_is_validated_too_and_a_broken_model_still_has_a_revision(source, shop, home):
    good = source.load()
    shop.table(STORES).update(draft=True, domain_id="salse")
    shop.table(CUSTOMERS)["source_id"] = "nowhere"
    home.put(shop)
    for _ in range(2):
        with pytest.raises(BadInput) as refusal:
            source.load()
        assert {each.key[-1] for each in refusal.value.problems} == {"domain_id", "source_id"}
        assert all(each.place for each in refusal.value.problems)
    assert source.revision() not in ("", good.revision)


def test_the_document_keeps_references_unresolved(source, shop, home, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "resolved")
    shop["sources"][0]["password"] = "${env:SHOP_PASSWORD}"
    home.put(shop)
    assert source.document().data["sources"][0]["password"] == "${env:SHOP_PASSWORD}"


def test_closing_one_source_leaves_another_usable(source, home):
    other = open_source(home.location, org=ORG)
    model = other.load()
    source.load()
    source.close()
    source.close()
    assert other.load() is model


def test_every_command_takes_it(cli, home, shop, settings):  # noqa: F811
    def run(command, *more):
        result = cli(*command.split(), home.location, "--org", ORG, "--settings", settings, *more)
        assert result.status == 0, result.err
        return result.out

    assert "4 tables" in run("validate")
    assert len(json.loads(run("snapshot", "--role", ROLE))["tables"]) == 4
    assert "is published to files" in run("explain", "stores")
    assert STORES in run("resolve", "Stores", "--lang", "cypher")
    assert "ok" in run("check")
    assert '"add"' in run("plan", "--json")
    assert '"add"' not in run("plan", "--json", "--against", home.location)
    assert "org acme" in run("model import", "--to", "sqlite:///copy.db")
    assert cli("model", "convert", home.location, "copy.yaml", "--org", ORG).status == 0
    published = json.loads(run("publish", "--json"))["total_published"]
    assert f"retired {published} " in run("retire", "--catalog", "files", "--yes") and published


def test_a_write_is_due_a_publish_and_an_idle_look_is_not(home, shop, settings, monkeypatch):
    monkeypatch.setattr("provisa_dagster.publish.watch.STILL_SECONDS", 0)
    with Store.open() as store:
        watch = OrgWatch(store, ORG, Org(home.location, ORG, settings))

        def due():
            watch.look({})
            return [each.reason for each in claim_due(store, lambda *_: True)]

        assert (due(), due()) == (["first seen"], [])
        shop.hide(STORES, "city")
        home.put(shop)
        assert (due(), due()) == (["the model changed"], [])


def test_the_watermark_is_the_revision_last_published_in_full(
    home, shop, settings, tmp_path, monkeypatch
):
    monkeypatch.setenv("PROVISA_DAGSTER_ORGS", str(tmp_path / "orgs.json"))
    save(
        tmp_path / "orgs.json",
        {"orgs": [{"id": ORG, "model": home.location, "settings": settings}]},
    )
    org = Org(home.location, ORG, settings)
    with Api(tmp_path / "orgs.json") as api:

        def mark():
            (target,) = api.get("/admin/targets")["targets"]
            return target["watermark"], target["current"]

        assert mark() == (None, False)
        assert publish(org, api.store).ok
        published = OrgLoader(org).revision()
        assert mark() == (published, True)
        shop.hide(STORES, "city")
        home.put(shop)
        assert mark() == (published, False)
        assert publish(org, api.store).ok
        assert mark() == (OrgLoader(org).revision(), True)
