"""The preview, a data product, and signing in."""

import re

import pytest
import yaml
from playwright.sync_api import expect

from provisa_dagster.store.tokens import DATA_PRODUCT_READ
from tests.serving.tenant import READER, small_model

pytestmark = pytest.mark.live
MARKUP = '<img src="/static/mark.svg"> <b>bold</b> &amp;'


def test_the_preview_pages_searches_and_plans_only_what_the_role_reads(api, admin, shop):
    shop.model = small_model(61)
    for column in shop.model["tables"][7]["columns"]:
        column["visible_to"] = ["auditor"]
    shop.save()
    admin.page.goto(f"{api.url}/#preview")
    admin.sees("1 table withheld")
    admin.button("Show more").click()
    expect(admin.rows("tables")).to_have_count(60)
    admin.field("Search").fill("t7")
    admin.sees("No tables match")
    admin.field("Search").fill("t42")
    expect(admin.rows("tables")).to_have_count(1)
    admin.link("db.public.t42").click()
    expect(admin.rows("Columns of db.public.t42")).to_contain_text(["id", "city", "phone"])
    admin.page.go_back()
    expect(admin.field("Search")).to_have_value("t42")
    admin.link("Plan").press("Enter")
    admin.sees("To add60")
    expect(admin.link("Plan")).to_be_focused()


def test_lineage_is_drawn_left_to_right_and_traces_a_column(api, admin, shop):
    def view(name, sql, *columns):
        served = [{"name": each, "data_type": "text", "visible_to": [READER]} for each in columns]
        return shop.model["tables"][0] | {"table": name, "view_sql": sql, "columns": served}

    shop.model["tables"] += [
        view("towns", "SELECT id, upper(city) AS town FROM t0", "id", "town"),
        view("labels", "SELECT town AS label FROM towns", "label"),
    ]
    shop.save()
    (towns,) = api.get("/admin/targets/main/tables", q="towns")["tables"]
    admin.page.goto(f"{api.url}/#preview?target=main&table={towns['name']}")
    expect(admin.page.locator(".edge")).to_have_count(3)
    titles = admin.page.locator(".lineage .title").all()
    titles.sort(key=lambda each: each.bounding_box()["x"])
    assert [each.text_content() for each in titles] == ["t0", "towns", "labels"]
    admin.field("Trace").select_option(label="town")
    assert set(admin.page.locator(".lit text").all_text_contents()) == {"city", "town", "label"}


def test_markup_stays_text_and_only_safe_addresses_become_links(api, admin, shop):
    contacts = {"support": "javascript:void(0)", "support_contact": "sales-steward@example.com"}
    shop.model["data_products"][0] |= {"name": MARKUP, "purpose": MARKUP, **contacts}
    shop.describe(MARKUP)
    for place in ("/#preview", "/#preview?table=db.public.t0", "/data-products?product=all"):
        admin.page.goto("about:blank")
        admin.page.goto(api.url + place)
        admin.sees(MARKUP)
        expect(admin.page.locator("main img, main b")).to_have_count(0)
    admin.sees(contacts["support"])
    expect(admin.page.locator("main a")).to_have_attribute("href", re.compile("^mailto:sales-"))


def test_a_reader_signs_in_at_a_products_link_and_downloads_its_files(api, admin):
    admin.refusals |= {401, 404}
    token = api.sign_in("shop", [DATA_PRODUCT_READ])
    admin.page.goto(f"{api.url}/data-products?product=all")
    admin.sign_in(token[:-1])
    admin.sees_fault("Token", "unknown or revoked")
    admin.sign_in(token)
    contract = admin.region("db.public.t1").get_by_role("button", name="Download ODCS")
    for button, route in (
        (admin.button("Download ODPS"), "odps.yaml"),
        (contract, "contracts/db.public.t1.yaml"),
    ):
        with admin.page.expect_download() as download:
            button.click()
        served = api.client.get(f"/data-products/all/{route}").raise_for_status().text
        assert yaml.safe_load(download.value.path().read_text()) == yaml.safe_load(served)
    expect(admin.link("Catalogs")).to_have_count(0)

    admin.page.goto(f"{api.url}/data-products?product=other")
    admin.sees("No such data product")
    admin.button("Sign out").click()
    expect(admin.field("Token")).to_be_focused()
    assert token not in admin.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_no_view_is_wider_than_a_phone(api, admin):
    admin.page.set_viewport_size({"width": 340, "height": 700})
    for place, text in {
        "/#export": "Next times",
        "/#catalogs": "In the file",
        "/#catalog?id=main": "Domains it serves",
        "/#preview": "db.public.t0",
        "/data-products?product=all": "No downloads",
    }.items():
        admin.page.goto(api.url + place)
        admin.sees(text)
        assert admin.page.evaluate("document.documentElement.scrollWidth") <= 340, place
