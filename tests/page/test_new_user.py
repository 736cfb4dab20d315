"""From an empty page to a publish, against `serve` itself."""

import re

import pytest
from playwright.sync_api import expect

from tests.servers.faults import REFUSED
from tests.servers.openmetadata.fake import FakeOpenMetadata
from tests.serving.server import Server, save
from tests.serving.tenant import READER, held, small_model

pytestmark = [pytest.mark.live, pytest.mark.timeout(1500)]
_RUN_MS = 600_000


@pytest.fixture
def catalog():
    with FakeOpenMetadata() as fake:
        yield fake


@pytest.fixture
def server(tmp_path):
    save(tmp_path / "shop.json", small_model())
    with Server(tmp_path / "server", {"shop": tmp_path / "shop.json"}) as started:
        yield started


def test_a_new_user_adds_a_catalog_mends_it_publishes_and_reads_a_refusal(catalog, server, admin):
    token = catalog.settings()["catalogs"][0]["token"]
    page, alert = admin.page, admin.page.get_by_role("alert")
    page.goto(server.url)
    expect(admin.button("Publish now")).to_be_disabled()
    admin.link("Add a catalog").click()
    page.get_by_role("link", name="OpenMetadata").click()
    admin.field("ID").fill("company")
    admin.field("Auth mode").select_option("bearer")

    admin.field("Endpoint").fill(f"{catalog.url}/metdata")
    admin.field("Token").fill(token)
    admin.button("Test connection").click()
    expect(alert).to_contain_text(re.compile("could not be reached.*Check its address.*404"))

    admin.field("Endpoint").fill(catalog.url)
    admin.field("Token").fill(token[1:])
    admin.button("Test connection").click()
    expect(alert).to_contain_text(re.compile("credential was not accepted.*Enter it again.*401"))

    admin.field("Token").fill(token)
    admin.button("Test connection").click()
    admin.sees("Connected")
    admin.button("Save").click()
    admin.link("Make it a target").click()
    admin.field("Role").select_option(READER)
    admin.field("Enabled").check()
    admin.button("Save").click()
    expect(admin.dialog).to_contain_text("4 tables and 12 columns")
    catalog.faults.refuse_writes = "t2"
    admin.agree("Confirm and save")

    admin.button("Publish now").click()
    expect(page.locator("#toast")).to_contain_text("with 1 error", timeout=_RUN_MS)
    expect(admin.region("Outcome for company")).to_contain_text("Partly published")
    expect(admin.rows("Errors")).to_have_text([re.compile(f"db.public.t2.*{REFUSED}")])
    link = admin.region("Outcome for company").get_by_role("link", name="Dagster run")
    assert link.get_attribute("href") in [f"{server.ui_url}/runs/{e.id}" for e in server.runs()]
    assert sorted(held(catalog.settings(), "shop")) == [f"db.public.t{n}" for n in (0, 1, 3)]
    assert token not in page.content()
