"""A steward pulls a table, accepts, locks and undoes, and looks at what is called sensitive."""

import pytest
from playwright.sync_api import expect

from tests.cli.conftest import cli  # noqa: F401
from tests.conformance.shop import CUSTOMERS
from tests.readback.conftest import api, desk  # noqa: F401
from tests.readback.desk import SECRET, held

pytestmark = pytest.mark.live


def test_a_steward_accepts_some_locks_and_undoes(api, desk, admin):  # noqa: F811
    desk.wide.edit_description(CUSTOMERS, f"Ranked by {SECRET}.")
    desk.wide.edit_column_description(CUSTOMERS, "email", "Where receipts go.")
    desk.wide.add_owner(CUSTOMERS, "pat")
    desk.wide.tag_column(CUSTOMERS, "email", "Stewardship.technical")
    desk.wide.tag_column(CUSTOMERS, "birth_year", "Kinds.PII")
    admin.page.goto(f"{api.url}/#readback")
    admin.field("Search").fill("loyalty")
    expect(admin.rows("Tables")).to_have_count(1)
    admin.link(CUSTOMERS).click()
    expect(admin.field("Tag of email")).to_be_disabled()
    admin.sees("withholds a column")
    admin.region("wide").get_by_text("Everything, side by side").click()
    expect(admin.rows("The model and wide")).to_have_count(6)
    admin.button("Accept all").click()
    expect(admin.dialog).to_contain_text(f"It names {SECRET}, withheld from narrow")
    admin.agree("Cancel")
    admin.field("Description of email").check()
    admin.button("Accept selected").click()
    expect(admin.dialog).to_contain_text("narrow (role catalog_reader): 1 value")
    admin.field("Also lock the table to wide").check()
    admin.agree("Accept")
    expect(admin.button("Unlock")).to_be_visible()
    desk.publish()
    assert held(desk.narrow, column="email").description == "Where receipts go."
    assert SECRET in held(desk.wide).description
    assert SECRET not in desk.narrow.text()

    admin.page.goto(f"{api.url}/#readback?tab=accepted")
    with admin.page.expect_download() as saving:
        admin.button("Download as YAML").click()
    assert "Where receipts go." in saving.value.path().read_text()
    admin.button("Undo").click()
    admin.agree("Undo")
    admin.sees("Nothing is accepted")
    admin.button("Unlock").click()
    admin.agree("Unlock")
    expect(admin.rows("Locked tables")).to_have_count(0)
    admin.link("Audit log").click()
    admin.sees(f"Accepted values for {CUSTOMERS}")


def test_sensitive_columns_are_listed_unless_masked_and_outlast_an_outage(api, desk, admin):  # noqa: F811
    for column in ("email", "birth_year"):
        desk.wide.tag_column(CUSTOMERS, column, "PII.Sensitive")
    admin.page.goto(f"{api.url}/#readback?tab=sensitive")
    admin.sees("Nothing has been read yet")
    admin.button("Refresh now").click()
    expect(admin.rows("Sensitive and unmasked")).to_have_count(1)
    desk.fakes["wide"].faults.down = True
    admin.button("Refresh now").click()
    admin.sees("wide could not be read")
    expect(admin.rows("Sensitive and unmasked")).to_contain_text([f"{CUSTOMERS}.birth_year"])
