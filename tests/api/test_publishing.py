"""Publish now, the webhook and `metadata export`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from provisa_dagster.store.changes import untaken_changes
from provisa_dagster.store.progress import ProgressNotes
from provisa_dagster.store.pulses import DAEMON, beat
from tests.api.running import DAGSTER_URL
from tests.servers.faults import REFUSED
from tests.serving.server import eventually

PUBLISH = "/admin/metadata-export/publish"


def test_a_partial_publish_names_its_asset_and_the_watermark_waits_for_a_whole_one(
    api, shop, marquez
):
    marquez.faults.refuse_writes = "t2"
    with api.daemon():
        report = api.call("POST", PUBLISH)
        assert [(e["target"], e["asset"]) for e in report["errors"]] == [("main", "db.public.t2")]
        assert not report["ok"] and REFUSED in report["errors"][0]["message"]
        assert report["run_url"] == f"{DAGSTER_URL}/runs/{report['run_id']}"
        (target,) = api.get("/admin/targets")["targets"]
        assert target["watermark"] is None and target["retry_in_seconds"] > 0
        marquez.heal()
        report = api.call("POST", PUBLISH, {"catalogs": ["main"]})
    assert report["ok"] and shop.holds("main") == shop.should_hold("main")
    assert api.get("/admin/metadata-export")["last_publish"] == report
    targets = api.get("/admin/targets")
    assert targets["targets"][0]["watermark"] == targets["revision"]
    reports = api.get("/admin/reports", catalog="main")
    assert reports[0]["run_id"] == report["run_id"] and not reports[-1]["ok"]
    assert [each["action"] for each in api.get("/admin/audit")] == ["publish"] * 2


def test_with_no_daemon_nothing_is_left_to_happen_later(api):
    assert api.call("POST", PUBLISH, status=503)["code"] == "metadata_export.no_daemon"
    assert not untaken_changes(api.store)
    assert api.call("GET", "/healthz", status=503) == {"ok": False, "store": True, "daemon": False}


def test_consent_is_for_the_revision_that_was_looked_at(api, shop):
    shop.model["tables"] = [shop.model["tables"][0] | {"table": f"t{n}"} for n in range(12)]
    shop.save()
    with api.daemon() as runs:
        assert api.call("POST", PUBLISH)["ok"]
        earlier = api.get("/admin/plan")["revision"]
        del shop.model["tables"][2:]
        shop.save()
        assert not api.call("POST", PUBLISH)["ok"]
        plan = api.get("/admin/plan")
        assert plan["targets"][0]["mass_retire"] == {"vanished": 10, "published": 12}
        consent = {"allow_mass_retire": True, "allow_widening": True}
        api.call("POST", PUBLISH, consent | {"revision": earlier}, status=409)
        assert len(shop.holds("main")) == 12
        assert api.call("POST", PUBLISH, consent | {"revision": plan["revision"]})["ok"]
    assert len(shop.holds("main")) == 2
    assert runs[-1].widening_revision == plan["revision"]


def test_the_webhook_takes_any_body_and_its_change_waits_for_a_daemon(api, shop):
    answer = api.client.post("/admin/model-changes", content=b"payload=%7B")
    assert (answer.status_code, answer.json()["daemon"]) == (202, False)
    assert api.get("/admin/progress")["queued"]
    with api.daemon():
        eventually(lambda: not api.get("/admin/progress")["queued"], "the publish")
    assert len(shop.holds("main")) == 4


def test_progress_is_shown_for_the_orgs_own_runs_that_are_alive(api):
    for org, run in (("shop", "alive"), ("shop", "killed"), ("rival", "theirs")):
        ProgressNotes(api.store, org, run).note("main", "writing", 3, 9)
    for run in ("alive", "theirs"):
        beat(api.store, run)
    (step,) = api.get("/admin/progress")["targets"]
    assert (step["run_id"], step["doing"], step["done"], step["total"]) == (
        "alive",
        "writing",
        3,
        9,
    )
    ProgressNotes(api.store, "shop", "alive").end()
    assert api.get("/admin/progress")["targets"] == []


def test_callers_who_wait_hold_up_nobody_else(api, marquez):
    marquez.faults.hang = True
    with api.daemon(), ThreadPoolExecutor(45) as pool:
        waiting = [pool.submit(api.call, "POST", PUBLISH) for _ in range(45)]
        eventually(lambda: len(api.get("/admin/audit")) == 45, "every call to arrive")
        assert not any(each.done() for each in waiting)
        marquez.heal()
        assert all(each.result()["targets"] for each in waiting)


def test_the_command_prints_a_line_per_target_and_errors_to_stderr(api, shop, fakes, cli, marquez):
    shop.catalogs["second"] = fakes.marquez()
    shop.save()
    with api.daemon():
        done = cli("metadata", "export", "--api", f"{api.url}/")
        marquez.wipe()
        marquez.faults.refuse_writes = "t2"
        partial = cli("metadata", "export", "--api", api.url)
    assert (done.status, done.err) == (0, "")
    total, *targets = done.out.splitlines()
    assert total == "ok: published 8 assets via openlineage"
    assert [each.split(" (")[0] for each in targets] == ["  ok: main", "  ok: second"]
    assert partial.status == 1 and partial.out.startswith("PARTIAL: published 7 assets")
    assert partial.err.startswith("  ! main: db.public.t2: ") and REFUSED not in partial.out


def test_the_command_takes_its_defaults_from_the_environment(api, cli, monkeypatch):
    monkeypatch.setenv("PROVISA_API_URL", api.url)
    monkeypatch.setenv("PROVISA_API_TOKEN", api.token())
    with api.daemon():
        assert cli("metadata", "export").status == 0
    refused = cli("metadata", "export", "--token", "")
    assert (refused.status, refused.out) == (1, "") and "401: send a token" in refused.err


def test_the_command_exits_1_without_a_report(api, cli, marquez):
    beat(api.store, DAEMON)
    late = cli("metadata", "export", "--api", api.url, "--timeout", "0.5")
    assert late.status == 1 and "after 0.5 s" in late.err
    marquez.faults.impostor = True
    assert "no report" in cli("metadata", "export", "--api", marquez.url, "--token", "").err
    assert "Authorization" not in marquez.requests[0].headers
    marquez.faults.down = True
    dropped = cli("metadata", "export", "--api", marquez.url)
    assert (dropped.status, dropped.out) == (1, "") and "cannot reach" in dropped.err


def test_the_commands_defaults_and_that_neither_it_nor_the_api_imports_dagster(monkeypatch):
    for name in ("PROVISA_API_URL", "PROVISA_API_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    script = """
import sys
from provisa_dagster.cli.main import _parse
given = _parse(["metadata", "export"])
print((given.api, given.token, given.timeout), {"dagster", "sqlalchemy"} & sys.modules.keys())
import provisa_dagster.api.server
print("dagster" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["('http://127.0.0.1:8000', '', 300) set()", "False"]
