"""One running server on SQLite. Each case leaves the org `shop` current and at rest."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from provisa_dagster.problems import BadInput
from provisa_dagster.publish.changes import Change, add_change, await_report
from tests.serving.server import PATIENCE_SECONDS, Server, eventually
from tests.serving.tenant import Tenant

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def shop(folder, fakes):
    return Tenant(folder, "shop", {"main": fakes.marquez(), "docs": fakes.folder()})


@pytest.fixture(scope="module")
def hourly(folder, fakes):
    return Tenant(folder, "on-the.minute", {"main": fakes.marquez()}, reconcile_cron="* * * * *")


@pytest.fixture(scope="module")
def server(folder, shop, hourly):
    models = {each.org: each.file for each in (shop, hourly)}
    with Server(folder, models, PROVISA_DAGSTER_LEASE_SECONDS=12) as started:
        yield started


@pytest.fixture
def before(server, shop):
    """The runs of `shop` so far."""
    yield server.await_rest("shop")
    shop.catalogs["main"].heal()
    shop.catalogs["main"].latency_ms = 0
    shop.save()


def since(server, before):
    return server.await_rest("shop")[len(before) :]


def hold_next_publish(shop, text):
    """Returns once a run is waiting for the catalog's answer."""
    main = shop.catalogs["main"]
    main.forget_requests()
    main.faults.hang = True
    shop.describe(text)
    eventually(lambda: main.requests, "a publish to begin")


def test_a_model_seen_for_the_first_time_is_published(server, shop, before):
    shop.await_current()
    assert [(run.status, run.trigger) for run in before] == [("SUCCESS", "change")]


def test_the_port_tells_its_health_and_where_the_ui_is(server):
    health = httpx.get(f"{server.url}/healthz", trust_env=False)
    assert (health.status_code, health.json()["daemon"]) == (200, True)
    identity = httpx.get(
        f"{server.url}/admin/whoami", headers={"Host": "shop.localhost"}, trust_env=False
    )
    assert identity.json()["dagster_url"] == server.ui_url


def test_a_burst_during_a_run_makes_one_more_run_and_the_last_edit_wins(server, shop, before):
    hold_next_publish(shop, "Held up.")
    shop.await_current("docs")
    for number in range(5):
        shop.describe(f"Edit {number}.")
    shop.await_current("docs")  # a target that has ended does not wait for the other
    shop.catalogs["main"].heal()
    shop.await_current()
    assert sum("main" in run.catalogs for run in since(server, before)) == 2


def test_a_catalog_that_was_down_catches_up_and_is_retried_alone(server, shop, before):
    shop.catalogs["main"].faults.down = True
    shop.describe("Written while it was down.")
    server.await_run("shop", lambda run: run.status == "FAILURE", after=before)
    shop.catalogs["main"].heal()
    shop.await_current()
    first, *retries = since(server, before)
    assert first.catalogs == {"main", "docs"}
    assert {(run.trigger, run.catalogs) for run in retries} == {("retry", frozenset(["main"]))}


def test_a_half_written_model_fails_its_run_and_touches_nothing(server, shop, before):
    shop.catalogs["main"].forget_requests()
    whole = shop.file.read_bytes()
    shop.file.write_bytes(whole[: len(whole) // 2])
    failed = server.await_run("shop", lambda run: run.ended, after=before)
    assert failed.status == "FAILURE"
    assert re.search(r"shop\.json:\d+", server.messages(failed))
    with server.store() as store, pytest.raises(BadInput, match=r"shop\.json"):
        await_report(store, add_change(store, Change("shop", "test")), PATIENCE_SECONDS)
    assert not shop.catalogs["main"].requests
    shop.describe("Mended.")
    shop.await_current()


def test_a_run_killed_in_mid_publish_is_taken_over(server, shop, before):
    main = shop.catalogs["main"]
    main.forget_requests()
    main.latency_ms = 1500
    shop.describe("Survives a kill.")
    running = server.await_run("shop", lambda run: run.status == "STARTED", after=before)
    pid = eventually(lambda: re.search(r"pid: (\d+)", server.messages(running)), "its pid")[1]
    eventually(lambda: main.writes, "its first write", every=0.02)
    os.kill(int(pid), signal.SIGKILL)
    main.latency_ms = 0
    killed, *later = since(server, before)
    assert (killed.status, later[-1].status) == ("FAILURE", "SUCCESS")
    shop.await_current()


def test_a_killed_command_does_not_stay_started(server, shop, before):
    main = shop.catalogs["main"]
    main.forget_requests()
    main.faults.hang = True
    with server.start_cli("publish", shop.file, "--org=shop") as command:
        eventually(lambda: main.requests, "the command to begin")
        command.kill()
    (killed,) = since(server, before)
    assert "signs of life" in server.messages(killed)


def test_simultaneous_requests_share_a_run_and_each_gets_its_report(server, shop, before):
    shop.catalogs["main"].wipe()
    with server.store() as store, ThreadPoolExecutor(10) as pool:
        numbers = [add_change(store, Change("shop", "Now", manual=True)) for _ in range(10)]
        reports = list(pool.map(lambda n: await_report(store, n, PATIENCE_SECONDS), numbers))
    assert shop.holds("main") == shop.should_hold("main")
    runs = since(server, before)
    assert all(report.ok and len(report.targets) == 2 for report in reports)
    assert {report.run_id for report in reports} == {run.id for run in runs}
    assert [run.trigger for run in runs] == ["manual"]


def test_notify_publishes_while_the_orgs_file_is_broken(server, shop, before):
    server.orgs_file.write_text("orgs: [{id: shop")
    try:
        shop.catalogs["main"].wipe()
        with server.start_cli("notify", "shop", "--catalog=main") as command:
            assert command.communicate() == ("Recorded a change to shop.\n", "")
        shop.await_current()
        assert [run.catalogs for run in since(server, before)] == [{"main"}]
    finally:
        server.list_orgs(server.models)


def test_a_reconcile_repairs_drift(server, hourly):
    earlier = server.await_rest(hourly.org)
    hourly.catalogs["main"].wipe()
    hourly.await_current()
    assert {run.trigger for run in server.runs(hourly.org)[len(earlier) :]} == {"reconcile"}


def test_a_new_org_target_and_cron_take_effect_while_another_org_hangs(
    server, folder, fakes, shop, hourly, before
):
    shop.catalog_settings = {"timeout_seconds": 600}
    hold_next_publish(shop, "Hangs for long.")
    hourly.export["enabled"] = False
    hourly.describe("Never published.")
    zone = {"reconcile_cron": "5 4 29 2 *", "reconcile_timezone": "Asia/Tokyo"}
    new = Tenant(folder, "new", {"elsewhere": fakes.marquez()}, **zone)
    server.list_orgs(server.models | {"new": new.file})
    new.await_current()
    eventually(lambda: server.schedules().keys() == {"reconcile_new", "reconcile_shop"}, "reload")
    assert server.schedules()["reconcile_new"] == ("5 4 29 2 *", "Asia/Tokyo", "RUNNING")
    assert not server.runs("shop")[len(before)].ended
    assert hourly.holds("main") != hourly.should_hold("main")
    shop.catalogs["main"].heal()
    shop.await_current()
