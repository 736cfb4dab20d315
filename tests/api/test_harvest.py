"""Connections, snapshots and drafts through the API."""

import socket

import pytest

from provisa_dagster.api.service import Options
from provisa_dagster.harvest.checks.job import Job
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.store.settings import read_settings
from provisa_dagster.store.tokens import HARVEST_READ, HARVEST_WRITE
from tests.api.harvesting import CONNECTIONS, PROJECT, build, harvested
from tests.serving.tenant import READER

DB = f"{CONNECTIONS}/db"
SECRET = "correct-horse-battery"


@pytest.fixture
def url():
    """Of a port that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"postgresql://reader@127.0.0.1:{held.getsockname()[1]}/shop"


def in_force(name="db"):
    return served_loader("shop").load().settings.connections[name].settings


def test_credentials_are_sealed_never_shown_and_outlive_a_new_key(api, cli, url):
    body = {"id": "db", "kind": "postgres", "url": url, "password": SECRET}
    config = api.call("POST", CONNECTIONS, body, status=201)["config"]
    assert (config["url_set"], config["password_set"]) == (True, True)
    api.call("PUT", DB, config | {"schedules": [{"cron": "@daily", "timezone": "Asia/Tokyo"}]})
    api.call("PUT", DB, config, status=409)
    for _ in range(2):
        assert cli("keys", "rotate").status == 0
    assert (in_force().password.reveal(), in_force().schedules[0].cron) == (SECRET, "0 0 * * *")
    assert api.call("POST", f"{DB}/test")["reach"] == "unreachable"
    api.call("POST", f"{DB}/snapshots", status=400)
    assert api.get(f"{DB}/snapshots") == []
    assert "connection.save" in str(api.get("/admin/audit"))
    everything = str([*api.heard, read_settings(api.store, "shop")])
    assert SECRET not in everything and url not in everything


def test_a_password_does_not_follow_a_connection_to_another_address(api, shop, url, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", SECRET)
    own = {"id": "db", "kind": "postgres", "url": url, "password": "${DB_PASSWORD}"}
    shop.model["connections"] = [own]
    shop.save()
    assert api.call("PUT", DB, {"schemas": ["sales"]})["origin"] == "both"
    assert in_force().password.reveal() == SECRET
    elsewhere = {"url": f"{url}2"}
    for method, path in (("PUT", DB), ("POST", f"{DB}/test")):
        assert "entered again" in api.refused(method, path, elsewhere)["connections.db.password"]
    api.call("PUT", DB, elsewhere | {"password": None})
    assert in_force().password is None
    assert api.call("DELETE", DB)["removed"] == ["db"]
    api.call("POST", f"{DB}/reset")
    assert (in_force().password.reveal(), in_force().schemas) == (SECRET, ())


def test_saved_connections_are_confined_as_catalogs_are(api, shop, url, tmp_path):
    faulty = {
        "url": ({"kind": "postgres", "url": "${HOME}"}, "allow_env"),
        "path": ({"kind": "delta", "path": str(tmp_path)}, "org's own folder"),
        "kind": ({"kind": "postgress"}, "Did you mean 'postgres'"),
        "schedules[0].cron": (PROJECT | {"schedules": [{"cron": "often"}]}, "five-field"),
        "pasword": ({"kind": "postgres", "url": url, "pasword": SECRET}, "'password'"),
    }
    for key, (body, cause) in faulty.items():
        assert cause in api.refused("PUT", DB, body)[f"connections.db.{key}"]
    api.list_orgs(shop, entries={"shop": {"tier": "premium"}}, hosted=True)
    api.sign_in()
    private = api.refused("PUT", DB, {"kind": "postgres", "url": url})
    assert "loopback, private" in private["connections.db.url"]
    assert api.get(CONNECTIONS)["connections"] == []


def test_a_reader_only_reads_and_a_writer_cannot_change_the_model(api):
    marts = harvested(api)
    changes = [("POST", f"{marts}/test"), ("POST", f"{marts}/snapshots"), ("DELETE", marts)]
    admins = [("POST", "/admin/drafts/promote"), ("POST", "/admin/drafts/approve")]
    api.sign_in(rights=[HARVEST_READ])
    assert api.get(f"{marts}/snapshot")["total"] == 2
    for method, path in (*changes, *admins, ("PUT", marts), ("GET", "/admin/catalogs")):
        api.call(method, path, status=403)
    api.sign_in(rights=[HARVEST_WRITE])
    assert api.get(marts)["latest"]["number"] == 1
    for method, path in admins:
        api.call(method, path, status=403)
    assert [api.client.request(*each).status_code for each in changes] == [200, 201, 200]


def test_snapshots_are_browsed_compared_and_forgotten_with_their_connection(api):
    marts = harvested(api)
    build(people={"id": "bigint", "mail": "text"})
    api.call("POST", f"{marts}/snapshots", {"name": "after"}, status=201)
    assert [
        t["relation"]["name"]
        for t in api.get(f"{marts}/snapshot", number=1, search="SSN")["tables"]
    ] == ["people"]
    diff = api.get(f"{marts}/diff", limit=1)
    assert (diff["total"], diff["counts"]["removed"], len(diff["changes"])) == (3, 2, 1)
    lines = api.get(f"{marts}/inventory")["tables"]
    assert [(e["present"], e["removed_columns"]) for e in lines] == [(False, 1), (True, 1)]
    gone = api.get(f"{marts}/table", schema="marts", name="orders")
    assert gone["table"] is None
    assert [event["change"] for event in gone["history"]["events"]] == ["added", "removed"]
    api.call("GET", f"{marts}/diff?old=9", status=404)
    api.call("DELETE", marts)
    assert api.call("PUT", marts, PROJECT)["latest"] is None
    assert api.get(f"{marts}/inventory")["total"] == 0


def test_a_connection_that_has_a_job_under_way_is_not_waited_for(api):
    marts = harvested(api)
    with Job(api.store, served_loader("shop"), "marts").turn(print):
        for work in ("snapshots", "checks"):
            api.call("POST", f"{marts}/{work}", status=409)
    assert len(api.get(f"{marts}/snapshots")) == 1


def test_an_approval_is_published_and_is_of_the_model_that_was_looked_at(api, shop):
    harvested(api)
    stale = api.get("/admin/drafts")["revision"]
    done = api.call("POST", "/admin/drafts/promote", {"connection": "marts", "tables": ["people"]})
    assert done["tables"] == ["marts.marts.people"]
    approval = {"tables": None, "roles": [READER], "product": "all", "withhold": ["ssn"]}
    api.call("POST", "/admin/drafts/approve", approval | {"revision": stale}, status=409)
    api.call("POST", "/admin/drafts/approve", approval)
    assert api.get("/admin/drafts")["total"] == 0
    with api.daemon():
        assert api.call("POST", "/admin/metadata-export/publish")["ok"]
    assert [c.name for c in shop.holds("main")["marts.marts.people"].columns] == ["id", "mail"]


def test_the_operators_files_are_not_written_for_a_hosted_org_or_a_read_only_server(api, shop):
    harvested(api)
    before = shop.file.read_bytes()
    api.service.options = Options(settings_read_only=True)
    api.call("POST", "/admin/drafts/promote", {"connection": "marts"}, status=403)
    api.service.options = Options()
    api.list_orgs(shop, entries={"shop": {"tier": "premium"}}, hosted=True)
    api.sign_in()
    api.call("POST", "/admin/drafts/promote", {"connection": "marts"}, status=403)
    assert shop.file.read_bytes() == before
