import os

import pytest
from playwright.sync_api import expect

from provisa_dagster.store.tokens import HARVEST_READ
from tests.api.harvesting import harvested
from tests.connectors.conftest import database, postgres  # noqa: F401
from tests.serving.tenant import READER

pytestmark = pytest.mark.live

SHOP = """
CREATE TABLE customers (id int PRIMARY KEY, mail text, ssn text, fax text);
COMMENT ON TABLE customers IS 'Who <b>buys</b>.';
COMMENT ON COLUMN customers.mail IS 'As they gave it.';
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total int);
INSERT INTO customers VALUES (1);
"""
DRIFT = """
ALTER TABLE customers RENAME mail TO email; ALTER TABLE customers DROP fax;
ALTER TABLE orders ALTER total TYPE numeric(9,2); ALTER TABLE orders ADD placed_at timestamptz;
CREATE VIEW spend AS SELECT customer_id, sum(total) AS spent FROM orders GROUP BY 1
"""


def shot(admin, name):
    if folder := os.environ.get("PROVISA_TEST_SCREENSHOTS"):
        admin.page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_from_no_connection_to_an_approved_table(api, shop, database, admin):  # noqa: F811
    database.run(SHOP)
    admin.page.goto(f"{api.url}/#harvest")
    admin.link("Add connection").click()
    admin.page.get_by_role("link", name="PostgreSQL").click()
    admin.field("ID").fill("shop")
    admin.field("URL").fill(database.url)
    admin.button("Add to Schedules").click()
    admin.field("Cron").fill("0 0 29 2 *")
    admin.button("Test connection").click()
    admin.sees("Connected")
    admin.button("Save").click()
    admin.button("Extract now").click()
    admin.sees("Who <b>buys</b>.")

    database.run(DRIFT)
    tests = [{"kind": "not_null", "table": "customers", "columns": "email"}]
    api.call("PUT", "/admin/harvest/connections/shop", {"checks": {"tests": tests}})
    admin.button("Extract now").click()
    expect(admin.rows("Tables")).to_have_count(3)
    admin.link("Changes").click()
    expect(admin.rows("Changes").filter(has_text="Renamed")).to_contain_text("mail → email")
    shot(admin, "admin-harvest")
    admin.link("public.customers").first.click()
    expect(admin.rows("History").filter(has_text="Removed")).to_contain_text("fax")
    admin.link("shop").click()
    admin.link("Inventory").click()
    expect(admin.rows("Inventory")).to_have_count(3)  # until then, the field is the last tab's
    admin.field("Find a table or a column").fill("fax")
    expect(admin.rows("Inventory")).to_have_count(1)
    admin.link("Checks").click()
    admin.button("Run checks now").click()
    expect(admin.rows("Check results").first).to_contain_text("Failed")
    expect(admin.rows("Check results").first).to_contain_text("not_null on email")
    admin.link("Coverage").click()
    cells = ["public", "3", "33%", "11%", "66%", "33%"]
    expect(admin.rows("Coverage").locator("td")).to_have_text(cells)

    admin.link("Tables").click()
    admin.button("Promote…").click()
    admin.agree("Promote")
    admin.field("shop.public.customers").check()
    admin.field("shop.public.customers.ssn").uncheck()
    admin.field("Product").fill("all")
    admin.field(READER).check()
    admin.button("Approve…").click()
    admin.agree("Approve")
    expect(admin.rows("Awaiting approval")).to_have_count(2)
    with api.daemon():
        api.call("POST", "/admin/metadata-export/publish")
    assert [c.name for c in shop.holds("main")["shop.public.customers"].columns] == ["id", "email"]
    admin.link("Harvest").first.click()
    expect(admin.region("shop")).to_contain_text("3 tables, 9 columns")


def test_editing_one_check_setting_leaves_the_others_as_they_were(api, admin):
    test = {"kind": "custom_sql", "table": "t", "name": "n", "sql": "SELECT 1 -- why\nFROM t\n"}
    checks = {"tests": [test], "profile": []}
    lake = "/admin/harvest/connections/lake"
    api.call("PUT", lake, {"kind": "delta", "path": "lake", "checks": checks})
    admin.page.goto(f"{api.url}/#harvest?edit=lake")
    admin.page.get_by_text("Tests, profiling and freshness").click()
    admin.field("Sample rows").fill("500")
    admin.button("Save").click()
    admin.sees("Saved lake.")
    assert api.get(lake)["config"]["checks"] == checks | {"sample_rows": 500}


def test_a_reader_is_offered_nothing_that_changes_anything(api, admin):
    harvested(api)
    token = api.token(rights=[HARVEST_READ])
    admin.refusals.add(401)
    admin.page.goto(api.url)
    admin.sign_in(token)
    expect(admin.region("marts")).to_contain_text("2 tables")
    expect(admin.page.locator("main").get_by_role("button")).to_have_count(0)
    admin.link("marts").click()
    expect(admin.rows("Tables")).to_have_count(2)
    expect(admin.page.locator("main").get_by_role("button")).to_have_count(0)
