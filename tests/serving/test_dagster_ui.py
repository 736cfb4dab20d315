"""An operator's clicks. With PROVISA_TEST_SCREENSHOTS=docs/images it takes the docs' pictures."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.servers.faults import REFUSED
from tests.serving.browser import browser_page
from tests.serving.server import Server, eventually
from tests.serving.tenant import Tenant

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

BACKFILL = """query($id: String!) { partitionBackfillOrError(backfillId: $id) {
    ... on PartitionBackfill { status } } }"""
STOP_SENSOR = """mutation($id: String!) { stopSensor(id: $id) { __typename } }"""
SENSOR = """{ sensorOrError(sensorSelector: {sensorName: "model_changes",
    repositoryName: "__repository__", repositoryLocationName: "provisa_dagster"}) {
    ... on Sensor { id sensorState { id ticks(limit: 1) { status } } } } }"""


@pytest.fixture(scope="module")
def orgs(folder, fakes):
    """`company` is Marquez for one org and a folder for another, and the third lacks it."""
    tenants = (
        Tenant(folder, "acme", {"company": fakes.marquez(), "partners": fakes.marquez()}),
        Tenant(folder, "globex", {"company": fakes.folder()}),
        Tenant(folder, "initech", {"partners": fakes.marquez()}),
    )
    for each in tenants:
        each.model["default_org_id"] = each.org
        each.save()
    return tenants


@pytest.fixture(scope="module")
def server(folder, orgs):
    with Server(folder, arguments=[each.file.name for each in orgs]) as started:
        for each in orgs:
            each.await_current()
            started.await_rest(each.org)
        yield started
        assert started.stop(signal.SIGINT) == 0


@pytest.fixture(scope="module")
def page():
    with browser_page() as opened:
        yield opened


def photograph(page, name, height=620):
    if folder := os.environ.get("PROVISA_TEST_SCREENSHOTS"):
        page.wait_for_timeout(3000)  # for animations
        clip = page.viewport_size | {"x": 0, "y": 0, "height": height}
        page.screenshot(path=f"{folder}/{name}.png", clip=clip)


def open_section(page, name):
    page.get_by_role("link", name=re.compile(f" {name}$")).click()


def shown(page, text):
    return page.get_by_text(text, exact=isinstance(text, str)).filter(visible=True)


def test_publishing_one_org_and_reading_why_an_asset_was_refused(server, orgs, page):
    company = orgs[0].catalogs["company"]
    before = server.runs()
    company.wipe()
    company.faults.refuse_writes = "db.public.t1"
    page.goto(server.ui_url)
    open_section(page, "Lineage")
    page.get_by_role("button", name="Materialize all").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("Select a partition").click()
    dialog.get_by_role("menuitem", name="acme").click()
    dialog.get_by_text("Launch runs to").click()
    dialog.get_by_role("button", name="Launch 1 run").click()
    run = server.await_run("acme", lambda run: run.ended, after=before)
    company.heal()
    assert (run.status, len(server.runs())) == ("FAILURE", len(before) + 1)

    page.goto(f"{server.ui_url}/runs/{run.id}?logs=type:STEP_FAILURE")
    expect(shown(page, re.compile(rf"company: db\.public\.t1: .*{REFUSED}")).first).to_be_visible()
    photograph(page, "partial-publish", height=536)
    open_section(page, "Lineage")
    expect(shown(page, "governed_snapshot").first).to_be_visible()
    photograph(page, "asset-graph")


def test_the_restore_runbook(server, orgs, page):
    acme, globex, initech = orgs
    acme.describe("As in the backup.")
    acme.await_current()
    backups = {each: each.catalogs["company"].save() for each in (acme, globex)}
    for each in backups:
        for column in each.model["tables"][0]["columns"]:
            column["visible_to"] = ["auditor"]
        each.save()
        each.await_current()
        server.await_rest(each.org)
    # With the sensor off, only the backfill can know of the next edit.
    server.graphql(STOP_SENSOR, id=server.graphql(SENSOR)["sensorState"]["id"])
    eventually(
        lambda: server.graphql(SENSOR)["sensorState"]["ticks"][0]["status"] != "STARTED",
        "the last tick to end",
    )
    for each in backups:
        each.model["tables"][2]["columns"][2]["visible_to"] = ["auditor"]
        each.save()
    acme.catalogs["company"].restore(backups[acme])
    globex.catalogs["company"].wipe()
    assert "db.public.t0" in acme.holds("company")
    others = [each.catalogs["partners"] for each in (acme, initech)]
    for catalog in others:
        catalog.forget_requests()
    before = server.runs()

    page.goto(server.ui_url)
    open_section(page, "Catalog")
    page.locator("a[href^='/assets/catalog/company']").first.click()
    page.get_by_role("button", name="Materialize").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="All", exact=True).click()
    photograph(page, "backfill")
    dialog.get_by_role("button", name="Launch backfill").click()

    backfill = server.await_run(None, lambda run: True, after=before).tags["dagster/backfill"]
    ended = eventually(
        lambda: re.match("COMPLETED.*|FAILED", server.graphql(BACKFILL, id=backfill)["status"]),
        "the backfill to end",
    )
    assert ended[0] == "COMPLETED_SUCCESS"
    runs = sorted((run.org, run.status) for run in server.runs()[len(before) :])
    assert runs == [(each.org, "SUCCESS") for each in orgs]
    for each in backups:
        tables = each.holds("company")
        assert tables == each.should_hold("company")
        assert "db.public.t0" not in tables
        assert [column.name for column in tables["db.public.t2"].columns] == ["id", "city"]
    assert not any(catalog.requests for catalog in others)
