"""Read-back, where Collibra has rules of its own."""

from provisa_dagster.catalogs.collibra import vocabulary as words
from tests.conformance.driver import Driver
from tests.conformance.shop import CUSTOMERS, STORES


def test_a_stewards_description_beside_ours_is_the_one_read(tenant):
    driver = Driver(tenant)
    driver.publish()
    tenant.view.add_value(tenant.view.table_asset(STORES), words.DESCRIPTION, "<p>A &amp; B</p>")
    assert driver.read(STORES).itself.description == "A & B"


def test_a_table_that_left_the_model_loses_the_owner_that_we_gave_it(tenant):
    driver = Driver(tenant)
    tenant.model.table(STORES)["owners"] = ["ana@example.com"]
    driver.publish()
    asset = tenant.view.table_asset(STORES)
    assert tenant.view.holders(asset) == [("Owner", "ana")]
    tenant.model["tables"].remove(tenant.model.table(STORES))
    tenant.model["tag_assignments"] = tenant.model["glossary_terms"] = []
    tenant.publish(allow_mass_retire=True)
    assert tenant.view.holders(asset) == []


def test_tables_without_owners_cost_no_request_for_responsibilities(tenant):
    driver = Driver(tenant)
    driver.publish()
    tenant.fake.forget_requests()
    driver.publish()
    asked = {each.query.get("resourceIds") for each in tenant.fake.requests}
    assert tenant.view.domain("sales tables")["id"] in asked
    assert tenant.view.table_asset(STORES)["id"] not in asked


def test_a_stewards_column_tag_is_read_without_ours(tenant):
    driver = Driver(tenant)
    driver.publish()
    tenant.view.tag_column(CUSTOMERS, "loyalty_tier", "sensitive")
    driver.publish()
    assert driver.read(CUSTOMERS).columns["loyalty_tier"].tags == ("sensitive",)
