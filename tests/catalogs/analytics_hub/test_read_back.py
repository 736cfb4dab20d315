"""Read-back, where BigQuery has rules of its own."""

from tests.conformance.driver import Driver
from tests.conformance.shop import STORES


def test_a_description_that_we_cut_is_read_whole(project):
    driver = Driver(project)
    project.model.column(STORES, "city")["description"] = whole = "Long. " * 200 + "End."
    driver.publish()
    assert driver.read(STORES).columns["city"].description == whole
