"""The Health section, and the webhook's field."""

import pytest
from playwright.sync_api import expect

from provisa_dagster.orgs.served import served_loader
from provisa_dagster.publish.run import publish
from provisa_dagster.quality.push import push
from tests.health.receiver import Receiver
from tests.quality.site import result
from tests.servers.openmetadata.fake import FakeOpenMetadata
from tests.serving.tenant import READER

pytestmark = pytest.mark.live


def test_an_admin_sees_what_fails_and_sets_a_webhook(api, shop, fakes, marquez, admin):
    receiver = fakes.enter_context(Receiver())
    shop.catalogs["wiki"] = fakes.enter_context(FakeOpenMetadata())
    shop.model["tables"][0]["columns"][2]["visible_to"] = ["auditor"]
    shop.save()
    targets = [{"catalog": name, "role": READER} for name in shop.catalogs]
    targets[1]["push_quality"] = True
    api.call("PUT", "/admin/metadata-export", {"targets": targets})
    results = [
        result(status="fail", name="<b>Filled</b>", link="https://ci.example.com/7"),
        result(check_id="hidden", name="Dialable", column="phone"),
        result(check_id="lost", name="Lost", table="nowhere", status="warn"),
    ]
    api.call("POST", "/quality/results", {"results": results})
    marquez.faults.down = True
    publish(served_loader("shop").org, api.store)
    push(served_loader("shop"), api.store)

    admin.page.goto(api.url)
    admin.field("Webhook URL").fill(receiver.url)
    admin.button("Save").click()
    admin.sees("Saved the export's settings.")
    admin.link("Health").click()
    expect(admin.rows("Health")).to_contain_text(
        ["Cannot reach the catalog", "Working", "Working", "Not tried yet"]
    )
    expect(admin.rows("Health").nth(2).get_by_role("cell").last).to_have_text("1")
    checks = admin.rows("Quality checks")
    expect(checks).to_contain_text(["<b>Filled</b>", "Unmatched", "Its column is withheld"])
    admin.button("Send a test").click()
    admin.sees("The webhook took the test.")
    assert receiver.events == ["test"]
    admin.button("Forget Lost").click()
    admin.agree("Forget")
    expect(checks).to_have_count(2)
