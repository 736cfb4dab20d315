"""Test cases and their results, where OpenMetadata has rules of its own."""

from dataclasses import replace

import pytest

from provisa_dagster.catalogs.results import Fate
from provisa_dagster.snapshot.types import Assertion
from tests.catalogs.openmetadata.conftest import with_either_token
from tests.catalogs.openmetadata.test_attach import ingest
from tests.conformance.driver import Driver, result
from tests.conformance.shop import STORES, column
from tests.servers.openmetadata.fake import CRAWLER

CASES, DEFINITIONS = "dataQuality/testCases", "dataQuality/testDefinitions"
FILLED = Assertion("filled", STORES, "city", "City is known", "not_null", "completeness")


@pytest.fixture
def driver(catalog):
    driver = Driver(catalog)
    driver.assertions = [FILLED]
    return driver


def dimensions(account):
    return [each["dataQualityDimension"] for each in account.listed(DEFINITIONS)]


@with_either_token
def test_a_change_of_dimension_moves_the_case_to_another_definition(driver, steward):
    driver.publish()
    (before,) = steward.listed(CASES)
    assert dimensions(steward) == ["Completeness"]
    driver.assertions = [replace(FILLED, dimension="timeliness")]
    driver.publish()
    (after,) = steward.listed(CASES)
    assert dimensions(steward) == ["NoDimension"]
    assert after["id"] == before["id"]
    assert "timeliness" in after["description"]


def test_a_warning_is_a_failure_that_says_so(driver, steward):
    driver.publish()
    driver.push(result(FILLED, "warn"))
    (held,) = steward.results(*steward.listed(CASES))
    assert (held["testCaseStatus"], held["result"]) == ("Failed", "Warning.")


def test_a_definition_that_a_stewards_case_uses_stays(catalog, driver, steward):
    driver.publish()
    (ours,) = steward.listed(CASES, fields="testDefinition")
    definition = ours["testDefinition"]["name"]
    steward.put(CASES, name="theirs", entityLink=ours["entityLink"], testDefinition=definition)
    driver.assertions = []
    assert any("still holds theirs" in each.message for each in driver.publish().warnings)
    assert [each["name"] for each in steward.listed(CASES, include="all")] == ["theirs"]


def test_a_deleted_case_takes_no_result_until_it_is_put_back(driver, steward):
    driver.publish()
    (case,) = steward.listed(CASES)
    steward.call("DELETE", f"{CASES}/{case['id']}")
    assert driver.push(result(FILLED, "fail")) == [Fate.UNAVAILABLE]
    driver.publish()
    assert driver.push(result(FILLED, "fail")) == [Fate.DELIVERED]
    assert [each["id"] for each in steward.listed(CASES)] == [case["id"]]


def test_a_column_that_no_link_can_name_is_left_out_with_the_reason(catalog, driver):
    catalog.model.table(STORES)["columns"].append(column("a|b"))
    driver.assertions = [odd := replace(FILLED, column="a|b")]
    assert any("cannot put a test" in each.message for each in driver.publish().warnings)
    assert driver.push(result(odd, "fail")) == [Fate.REFUSED]


def test_results_go_to_the_service_that_the_source_is_attached_to(catalog, driver, sign_in):
    (target,) = catalog.settings["metadata_export"]["targets"]
    target["attach"] = {"shop-db": {"service": "warehouse", "database": "shop"}}
    ingest(crawler := sign_in(CRAWLER))
    catalog.model.table(STORES)["columns"].append(column("opened"))
    driver.assertions.append(lacking := replace(FILLED, check_id="dated", column="opened"))
    assert any("check dated is left out" in each.message for each in driver.publish().warnings)
    fates = driver.push(result(FILLED, "fail"), result(lacking, "fail"))
    assert fates == [Fate.DELIVERED, Fate.UNMATCHED]
    catalog.lose_store()
    driver.publish()
    (case,) = crawler.listed(CASES)
    assert case["entityLink"] == "<#E::table::Warehouse.SHOP.PUBLIC.STORES::columns::CITY>"
    assert len(crawler.results(case)) == 1
    catalog.lose_store()
    catalog.model.hide(STORES)
    driver.publish()
    assert crawler.listed(CASES, include="all") == dimensions(crawler) == []
