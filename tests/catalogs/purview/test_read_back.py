"""Read-back and locks of what stewards do in Purview's portal."""

import pytest

from provisa_dagster.transport.failures import Refused
from tests.conformance.driver import Driver
from tests.conformance.shop import STORES
from tests.servers.purview.entra import OWNER, user_id

RICH_TEXT = "microsoft_isDescriptionRichText"


def edit_in_portal(purview, attributes=None, marks=None, **parts):
    live = purview.view.entity(STORES)
    database = {"typeName": "rdbms_db", "guid": live["relationshipAttributes"]["db"]["guid"]}
    entity = {
        "typeName": "rdbms_table",
        "guid": live["guid"],
        "attributes": live["attributes"] | (attributes or {}),
        "relationshipAttributes": {"db": database},
        "customAttributes": live["customAttributes"] | (marks or {}),
    }
    purview.view.call("POST", "/entity/bulk", json={"entities": [entity | parts]})


def test_rich_text_is_read_as_plain_and_a_lock_keeps_it_rich(purview):
    driver, typed = Driver(purview), "<div>Shops &amp; <b>kiosks</b></div><div>Not online.</div>"
    driver.publish()
    edit_in_portal(purview, {"userDescription": typed}, {RICH_TEXT: "true"})
    driver.locked = {STORES}
    purview.model.table(STORES)["alias"] = "shops"
    driver.publish()
    live = purview.view.entity(STORES)
    assert (live["attributes"]["displayName"], live["attributes"]["userDescription"]) == (
        "shops",
        typed,
    )
    assert driver.read(STORES).itself.description == "Shops & kiosks\nNot online."
    driver.locked = set()
    driver.publish()
    assert RICH_TEXT not in purview.view.entity(STORES)["customAttributes"]
    assert driver.read(STORES).itself.description == "Our branches."


def test_an_owner_among_the_contacts_is_read_by_address(purview):
    driver = Driver(purview)
    driver.publish()
    owners = [{"id": user_id(each)} for each in (OWNER, "a group")]
    edit_in_portal(purview, contacts={"Owner": owners})
    assert driver.read(STORES).itself.owners == (OWNER,)
    purview.fake.may_read_users = False
    with pytest.raises(Refused, match=r"User\.Read\.All"):
        driver.read(STORES)
