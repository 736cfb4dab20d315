import re

import pytest
from playwright.sync_api import expect

from provisa_dagster.api.service import Options

pytestmark = pytest.mark.live


def config(api):
    return api.get("/admin/catalogs/main")["config"]


def test_every_provider_has_a_labelled_control_for_each_credential_and_required_key(api, admin):
    providers = api.get("/admin/providers")
    admin.page.goto(f"{api.url}/#catalog")
    expect(admin.page.locator(".tile")).to_have_count(len({each["title"] for each in providers}))
    beta = admin.page.locator(".tile", has_text="Beta").locator("> span")
    assert "atlan" in beta.all_inner_texts()
    for each in providers:
        admin.page.goto(f"{api.url}/#catalog?provider={each['name']}")
        expect(admin.page.locator("h1 .badge").first).to_have_text(each["title"])
        labels = admin.page.locator("form").evaluate(
            "form => [...form.querySelectorAll('input, select, textarea')]"
            ".map(control => control.labels[0].textContent.toLowerCase().replaceAll(' ', '_'))"
        )
        wanted = {*each["credentials"], *each["catalog_schema"]["required"]}
        assert wanted - set(labels) == {"provider", "domains"}


def test_a_credential_is_kept_asked_for_at_a_new_address_and_cleared(api, admin, marquez):
    admin.refusals.add(400)
    admin.page.goto(f"{api.url}/#catalog?id=main")
    expect(admin.page.locator(".field", has_text="API key").locator(".badge")).to_have_text("Set")
    expect(admin.field("API key")).to_have_value("")
    admin.page.get_by_text("More settings").click()
    admin.field("Retries").fill("2")
    admin.button("Save").click()
    admin.sees("The file has another value for retries")
    admin.button("Test connection").click()
    admin.sees("Connected")

    admin.link("Edit").click()
    admin.field("Endpoint").fill(f"{marquez.url}/moved")
    admin.button("Save").click()
    admin.sees_fault("API key", "entered again")
    expect(admin.field("API key")).to_be_focused()
    admin.field("Clear API key").check()
    admin.button("Save").click()
    admin.sees(f"{marquez.url}/moved")
    assert (config(api)["api_key_set"], config(api)["retries"]) == (False, 2)

    admin.button("Reset").click()
    admin.agree("Reset")
    admin.sees("follows the file again")
    assert (config(api)["api_key_set"], config(api)["endpoint"]) == (True, marquez.url)


def test_a_fault_in_a_folded_field_is_brought_into_view(api, admin, marquez):
    admin.refusals.add(400)
    admin.page.goto(f"{api.url}/#catalog?provider=openlineage")
    admin.field("ID").fill("main")
    admin.button("Save").click()
    admin.sees_fault("ID", "another catalog")
    admin.field("ID").fill("eu/sales & more?")
    admin.field("Endpoint").fill(marquez.url)
    admin.button("Save").click()
    expect(admin.page.get_by_role("alert")).to_contain_text("give it another namespace")
    admin.page.get_by_text("More settings").click()
    admin.field("Namespace").fill("eu")
    admin.field("Connections").fill("many")
    admin.page.get_by_text("More settings").click()
    admin.button("Save").click()
    expect(admin.field("Connections")).to_be_focused()
    admin.page.keyboard.press("ControlOrMeta+A")
    admin.page.keyboard.type("3\n")

    admin.region("eu/sales & more?").get_by_role("button", name="Remove").click()
    admin.agree("Remove")
    admin.sees("Removed eu/sales & more?")
    assert [each["id"] for each in api.get("/admin/catalogs")["catalogs"]] == ["main"]


def test_a_changed_domain_list_is_previewed_and_can_be_declined(api, admin, shop):
    shop.model["domains"].append({"id": "hr"})
    shop.save()
    admin.page.goto(f"{api.url}/#catalog?id=main")
    admin.field("All domains").uncheck()
    admin.field("hr").check()
    admin.button("Save").click()
    expect(admin.dialog).to_contain_text(re.compile("0 tables.*No longer shown.*db.public.t3"))
    admin.page.keyboard.press("Escape")
    expect(admin.button("Save")).not_to_have_attribute("aria-busy", "true")
    assert config(api)["domains"] == ["*"]
    admin.button("Save").click()
    admin.agree("Confirm and save")
    admin.sees("Saved main")
    assert config(api)["domains"] == ["hr"]


def test_a_concurrent_edit_is_not_overwritten(api, admin):
    admin.refusals.add(409)
    admin.page.goto(f"{api.url}/#catalog?id=main")
    admin.page.get_by_text("More settings").click()
    admin.field("Retries").fill("2")
    api.call("PUT", "/admin/catalogs/main", {"retries": 5})
    admin.button("Save").click()
    admin.button("Load their version").click()
    expect(admin.field("Retries")).to_have_value("5")


def test_leaving_with_unsaved_changes_asks_first(api, admin):
    admin.page.goto(f"{api.url}/#catalog?id=main")
    admin.field("API key").fill("half typed")
    admin.link("Audit log").click()
    admin.agree("Cancel")
    expect(admin.page).to_have_url(f"{api.url}/#catalog?id=main")
    expect(admin.field("API key")).to_have_value("half typed")
    admin.link("Audit log").click()
    admin.agree("Leave")
    admin.sees("Nothing has happened yet")


def test_read_only_settings_can_be_seen_and_tested(api, admin):
    api.service.options = Options(settings_read_only=True)
    admin.page.goto(f"{api.url}/#catalogs")
    admin.sees("Settings are read-only here")
    expect(admin.link("Add catalog").or_(admin.button("Remove"))).to_have_count(0)
    admin.link("View").click()
    expect(admin.field("Endpoint")).to_be_disabled()
    expect(admin.button("Save")).to_be_disabled()
    admin.button("Test connection").click()
    admin.sees("Connected")
