import json
from itertools import groupby

import pytest

from provisa_dagster.store.pulses import silent_for
from tests.servers.openlineage.fake import FakeMarquez
from tests.servers.postgres import Postgres
from tests.serving.server import Server, eventually
from tests.serving.tenant import Tenant

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


class AnyKeyMarquez(FakeMarquez):
    def is_authorized(self, request):
        return True


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as started:
        yield started


def test_two_processes_that_share_only_a_new_database_never_overlap(postgres, tmp_path, fakes):
    catalog = fakes.enter_context(AnyKeyMarquez(latency_ms=100))
    shop = Tenant(tmp_path, "shop", {"main": catalog})
    shop.catalog_settings = {"api_key": "${env:WHO}", "connections": 1, "timeout_seconds": 600}
    shop.save()
    url = postgres.create_database("two")
    machines = {who: Server(tmp_path / who, database_url=url) for who in ("first", "second")}
    catalog.faults.hang = True
    commands = [
        machine.start_cli("publish", shop.file, "--org=shop", "--json", WHO=who)
        for who, machine in machines.items()
    ]
    try:
        eventually(lambda: catalog.requests, "one of them to begin")
        with machines["first"].store() as store:
            eventually(lambda: len(silent_for(store, -60, 9)) == 2, "both runs to be under way")
    finally:
        catalog.heal()
        outputs = [command.communicate(timeout=300) for command in commands]
    assert [command.returncode for command in commands] == [0, 0], outputs
    assert all(json.loads(report)["ok"] for report, _ in outputs)
    turns = [key for key, _ in groupby(each.headers["Authorization"] for each in catalog.requests)]
    assert sorted(turns) == ["Bearer first", "Bearer second"]
    assert catalog.peak_concurrency == 1
    assert shop.holds("main") == shop.should_hold("main")
    assert not list(tmp_path.rglob("*.db"))


def test_no_change_is_lost_when_the_database_restarts(postgres, tmp_path, fakes):
    main = fakes.marquez()
    shop = Tenant(tmp_path, "shop", {"main": main})
    url = postgres.create_database("served")
    server = Server(
        tmp_path, {"shop": shop.file}, database_url=url, PROVISA_DAGSTER_LEASE_SECONDS=12
    )
    with server.start_cli("migrate") as command:
        assert command.communicate()[0].endswith("in Postgres are current.\n")
    main.faults.hang = True
    with server:
        eventually(lambda: main.requests, "the first publish to begin")
        postgres.stop()
        try:
            main.heal()
            shop.describe("Saved while the database was down.")
            # Our sensor would say so only if it were in mid-tick; the daemon always does.
            eventually(lambda: "SensorDaemon caught" in server.log.read_text(), "it to be missed")
        finally:
            postgres.start()
        shop.await_current()
        assert server.await_rest("shop")[-1].status == "SUCCESS"
        with server.start_cli("publish", shop.file, "--org=shop", "--json") as command:
            report = json.loads(command.communicate()[0])
        assert report["run_id"] == server.runs("shop")[-1].id
    assert not list(tmp_path.rglob("*.db"))
