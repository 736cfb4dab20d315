"""A locked table keeps its descriptions in the catalog, and nothing else about it waits."""

from tests.conformance.shop import ORDERS, STORES, column, tag
from tests.conformance.trial import declaring, needs
from tests.servers.view import Ability

THEIRS = "Where we sell."


@declaring("reads_back")
@needs(Ability.EDIT_DESCRIPTION)
def test_a_stewards_description_stays_until_the_table_is_unlocked(catalog, driver):
    driver.publish()
    catalog.view.edit_description(STORES, THEIRS)
    driver.locked = {STORES}
    catalog.model.table(ORDERS)["description"] = "One row for each basket."
    for ours in ("Our branches.", "Our shops."):
        catalog.model.table(STORES)["description"] = ours
        driver.publish()
        assert catalog.table(STORES).description == THEIRS
    assert catalog.table(ORDERS).description == "One row for each basket."
    driver.locked = set()
    driver.publish()
    assert catalog.table(STORES).description == "Our shops."


@declaring("reads_back")
@needs(Ability.EDIT_DESCRIPTION | Ability.COLUMNS)
def test_a_stewards_column_description_stays_until_the_table_is_unlocked(catalog, driver):
    driver.publish()
    catalog.view.edit_column_description(STORES, "city", THEIRS)
    driver.locked = {STORES}
    catalog.model.table(STORES)["columns"].append(column("opened", "date"))
    for _ in range(2):
        driver.publish()
        assert catalog.table(STORES).column("city").description == THEIRS
    assert catalog.table(STORES).column("opened").description == "The opened of the record."
    driver.locked = set()
    driver.publish()
    assert catalog.table(STORES).column("city").description == "The city of the record."


@declaring("reads_back")
@needs(Ability.DESCRIPTIONS)
def test_a_lock_also_keeps_the_text_that_we_wrote(catalog, driver):
    driver.publish()
    driver.locked = {STORES}
    catalog.model.table(STORES)["description"] = "Our shops."
    driver.publish()
    assert catalog.table(STORES).description == "Our branches."
    driver.locked = set()
    del catalog.model.table(STORES)["description"]
    driver.publish()
    assert not catalog.table(STORES).description


@declaring("reads_back")
@needs(Ability.DESCRIPTIONS)
def test_a_table_that_is_locked_before_its_first_publish_is_described(catalog, driver):
    driver.locked = {STORES}
    driver.publish()
    assert catalog.table(STORES).description == "Our branches."


@declaring("reads_back")
@needs(Ability.TAGS)
def test_a_locked_tables_tags_still_follow_the_model(catalog, driver):
    driver.locked = {STORES}
    driver.publish()
    catalog.model["tag_assignments"] = [tag("seasonal", STORES)]
    driver.publish()
    assert list(catalog.table(STORES).tags) == ["seasonal"]


@declaring("reads_back")
def test_a_lock_never_delays_withholding(catalog, driver):
    catalog.model.table(STORES)["columns"].append(column("takings", description="Till money."))
    driver.publish()
    driver.locked = {STORES}
    driver.publish()
    catalog.model.hide(STORES, "takings")
    driver.publish()
    assert "takings" not in catalog.text()
    assert "till money" not in catalog.text()
    assert STORES in catalog.names()
    catalog.model.hide(STORES)
    driver.publish()
    assert STORES not in catalog.names()
    assert "our branches" not in catalog.text()
