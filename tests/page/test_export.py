import re

import pytest
from playwright.sync_api import expect

from provisa_dagster.publish import widening
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.store.progress import ProgressNotes
from provisa_dagster.store.pulses import beat
from provisa_dagster.store.reports import save_report
from tests.serving.tenant import READER, small_model

pytestmark = pytest.mark.live


def saved(api):
    return api.get("/admin/metadata-export")["config"]


def test_a_changed_role_is_previewed_saved_and_audited(api, admin):
    admin.page.goto(f"{api.url}/admin")
    admin.field("Role").select_option("auditor")
    admin.button("Save").click()
    expect(admin.dialog).to_contain_text(re.compile("Now: 4 tables.*After saving: 0 tables"))
    assert saved(api)["targets"] == [{"catalog": "main", "role": READER}]
    admin.agree("Confirm and save")
    admin.sees("The file has another value for targets")
    assert saved(api)["targets"] == [{"catalog": "main", "role": "auditor"}]
    admin.link("Audit log").click()
    expect(admin.rows("Audit log")).to_have_text([re.compile("Saved the export.*gained.*auditor")])


def test_the_cron_shows_its_next_times_or_its_fault(api, admin):
    admin.refusals.add(400)
    admin.page.goto(api.url)
    admin.field("Cron").fill("61 * * * *")
    admin.sees_fault("Cron", "five-field")
    admin.field("Time zone").fill("Asia/Kolkata")
    admin.field("Cron").fill("30 6 1 7 *")
    times = admin.field("Next times").get_by_role("listitem")
    expect(times).to_have_text([re.compile(r"Jul 1, \d+, 6:30\sAM")] * 4)
    admin.button("Save").click()
    admin.button("Reset to the file").wait_for()
    assert saved(api)["reconcile_cron"] == "30 6 1 7 *"


def test_a_providers_nested_target_fields_are_saved_and_blamed(api, admin, marquez):
    admin.refusals.add(400)
    catalog = {"id": "hub", "provider": "datahub", "endpoint": marquez.url, "domains": ["*"]}
    api.call("POST", "/admin/catalogs", catalog | {"namespace": "hub"}, status=201)
    admin.page.goto(f"{api.url}/#export?add=hub")
    admin.button("Add to Attach").click()
    admin.field("Name").fill("db")
    admin.field("Database").fill("shop")
    admin.button("Save").click()
    admin.sees_fault("Service", "required")
    admin.field("Service").fill("warehouse")
    admin.button("Save").click()
    admin.agree("Confirm and save")
    admin.region("Outcome for hub").wait_for()
    expect(admin.field("Service")).to_have_value("warehouse")
    attach = {"db": {"service": "warehouse", "database": "shop"}}
    assert saved(api)["targets"][1] == {"catalog": "hub", "attach": attach}


def test_a_publish_that_someone_else_started_shows_its_progress(api, admin):
    notes = ProgressNotes(api.store, "shop", "run-1")
    with api.daemon():
        admin.page.goto(api.url)
        beat(api.store, "run-1")
        notes.note("main", "writing", 3, 4)
        expect(admin.region("Progress")).to_contain_text("Writing 3 of 4")
        expect(admin.field("Publishing to main")).to_have_js_property("position", 0.75)
        notes.end()
        expect(admin.region("Progress")).to_have_count(0)


def test_a_mass_retirement_waits_for_consent(api, admin, shop):
    shop.model = small_model(12)
    shop.save()
    with api.daemon():
        admin.page.goto(api.url)
        admin.button("Publish now").click()
        admin.sees("Published 12 assets")
        admin.sees("Up to date")

        del shop.model["tables"][1:]
        shop.save()
        admin.button("Retire them…").click()
        expect(admin.dialog).to_contain_text("11 of the 12 published tables")
        assert len(shop.holds("main")) == 12
        admin.agree("Retire them")
        admin.sees("Up to date")
        assert list(shop.holds("main")) == ["db.public.t0"]


def test_consent_to_widening_is_given_for_the_reports_revision(api, admin):
    revision = api.get("/admin/targets")["revision"]
    report = TargetReport("main", "openlineage", revision)
    report.warn("db.public.t1.phone", f"its mask is gone. {widening._REMEDY}")
    save_report(api.store, "shop", "run-0", report.document())
    admin.refusals.add(503)  # no daemon, whose own publish would replace that report
    admin.page.goto(api.url)
    admin.sees("daemon is not running")
    admin.button("Share them…").click()
    expect(admin.dialog).to_contain_text("db.public.t1.phone")
    with admin.page.expect_request("**/publish") as sent:
        admin.agree("Share them")
    wanted = {"catalogs": ["main"], "revision": revision, "allow_widening": True}
    assert sent.value.post_data_json == wanted
    admin.sees("The publish failed")


def test_hosted_mode_has_no_link_to_dagster(api, admin, shop):
    save_report(api.store, "shop", "run-0", TargetReport("main", "openlineage").document())
    links = admin.page.get_by_role("link", name="Dagster")
    admin.page.goto(api.url)
    expect(links).to_have_count(2)
    api.list_orgs(shop, hosted=True, entries={"shop": {"tier": "premium"}})
    admin.page.reload()
    admin.sees("Last publish")
    expect(links).to_have_count(0)


def test_a_broken_model_is_explained(api, admin, shop):
    admin.refusals.add(400)
    shop.model["tables"][0]["source_id"] = "nowhere"
    shop.save()
    admin.page.goto(api.url)
    expect(admin.page.get_by_role("alert")).to_contain_text("nowhere")
