"""Under a real `serve`. With PROVISA_TEST_SCREENSHOTS=docs/images it takes the docs' picture."""

import pytest
from playwright.sync_api import expect

from provisa_dagster.store.checks.profiles import ranged_columns
from provisa_dagster.store.harvest.snapshots import Snapshots
from tests.serving.browser import browser_page
from tests.serving.server import Server, eventually
from tests.serving.test_dagster_ui import photograph, shown

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

LAUNCH = """mutation { launchRun(executionParams: {selector: {jobName: "harvest",
    repositoryName: "__repository__", repositoryLocationName: "provisa_dagster"}}) {
    ... on LaunchRunSuccess { run { runId } } } }"""
CANCEL = "mutation($id: String!) { terminateRun(runId: $id) { __typename } }"
TABLES = """
CREATE TABLE customers AS SELECT n AS id FROM generate_series(1, 50) AS n;
ALTER TABLE customers ADD PRIMARY KEY (id);
CREATE TABLE orders AS SELECT n AS id, n % 53 + 1 AS customer_id, 'paid' AS status,
    now() - interval '2 hours' AS placed_at FROM generate_series(1, 200) AS n"""


def test_schedules_checks_cancelling_and_deleting(shop, tmp_path):
    shop.source.run(TABLES)
    orders = shop.approve("orders", "id")
    del shop.model["connections"]
    shop.save()
    with Server(tmp_path, {shop.org: shop.file}) as server, server.store() as store:
        snapshots = Snapshots(store, shop.org, "db")

        def ended(run_id):
            return server.await_run(None, lambda run: run.id == run_id and run.ended)

        def launch():
            return eventually(lambda: server.graphql(LAUNCH).get("run"), "a launch")["runId"]

        on_orders = {"table": "orders", "kind": "accepted_values", "columns": "status"}
        shop.checks["tests"] = [
            on_orders | {"values": ["new", "paid"]},
            on_orders | {"kind": "relationships", "columns": "customer_id", "to": "customers"},
        ]
        shop.checks["freshness"] = [{"table": "orders", "column": "placed_at", "within": "1 day"}]
        every_minute = {"cron": "* * * * *", "timezone": "Asia/Tokyo", "tasks": ["test", "profile"]}
        shop.model["connections"] = [shop.connection | {"schedules": [every_minute]}]
        shop.save()
        schedule = eventually(lambda: server.schedules().get("harvest_shop_db_1"), "the schedule")
        assert schedule == ("* * * * *", "Asia/Tokyo", "RUNNING")
        assert ended(launch()).status == "SUCCESS"
        shop.source.run("DELETE FROM orders WHERE id > 80")
        scheduled = server.await_run(None, lambda run: run.trigger == "harvest" and run.ended)
        assert (scheduled.status, len(snapshots.heads(9))) == ("SUCCESS", 1)

        shop.model["connections"] = [shop.connection]
        shop.save()
        eventually(lambda: "harvest_shop_db_1" not in server.schedules(), "the schedule to go")
        eventually(lambda: all(run.ended for run in server.runs()), "the runs to end")

        with browser_page() as page:
            page.goto(f"{server.ui_url}/assets/harvest/shop/db?view=checks&checkDetail=tests")
            expect(shown(page, "Failed").first).to_be_visible()
            photograph(page, "asset-checks", height=800)
            page.goto(f"{server.ui_url}/assets/harvest/shop/db?view=checks&checkDetail=anomalies")
            expect(shown(page, "db.public.orders: rows").last).to_be_visible()

        assert ranged_columns(store, shop.org) == [("db", "db.public.orders", "id")]
        orders["columns"][0]["scope"] = "restricted"
        shop.save()
        eventually(lambda: not ranged_columns(store, shop.org), "the purge")

        with shop.source.stalling_extraction() as is_stuck:
            cancelled = launch()
            eventually(is_stuck, "the extraction")
            assert server.graphql(CANCEL, id=cancelled) == {"__typename": "TerminateRunSuccess"}
        assert ended(cancelled).status == "CANCELED"

        with shop.source.stalling_extraction() as is_stuck:
            orphaned = launch()
            eventually(is_stuck, "the extraction")
            shop.model["connections"] = []
            shop.save()
        assert ended(orphaned).status == "CANCELED"
        assert "its connection was deleted" in server.messages(ended(orphaned))
        assert len(snapshots.heads(9)) == 1
