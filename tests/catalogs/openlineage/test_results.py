"""Results as runs, and read-back, where Marquez or a write-only consumer has rules of its own."""

import uuid

import pytest

from provisa_dagster.catalogs.results import Fate
from provisa_dagster.snapshot.types import Assertion
from tests.catalogs.openlineage.test_connecting import WriteOnly
from tests.conformance.driver import Driver, result
from tests.conformance.shop import STORES, column
from tests.servers.openlineage.view import their_facets

FRESH = Assertion("fresh", STORES, None, "Stores are fresh", "freshness")
FILLED = Assertion("filled", STORES, "city", "City is known", "not_null")
write_only = pytest.mark.parametrize("fake", [WriteOnly], indirect=True)


def published(trial):
    driver = Driver(trial)
    driver.assertions = [FRESH, FILLED]
    driver.publish()
    return driver


def shown(trial):
    entries = trial.view.dataset(STORES)["facets"]["dataQualityAssertions"]["assertions"]
    return sorted((each["assertion"], each["success"]) for each in entries)


def test_the_dataset_shows_each_checks_latest_verdict_beside_another_producers(marquez):
    driver = published(marquez)
    theirs = their_facets(
        dataQualityAssertions={"assertions": [{"assertion": "unique", "success": False}]}
    )
    read = marquez.view.named(STORES) | {"inputFacets": theirs}
    job = {"namespace": marquez.org_id, "name": "their-tests"}
    run = {"runId": str(uuid.uuid4())}
    marquez.view.emit("RunEvent", eventType="COMPLETE", run=run, job=job, inputs=[read])
    for each in (result(FILLED, "fail", 2), result(FRESH, "pass", 3), result(FILLED, "pass", 1)):
        driver.push(each)
    latest = [("freshness", True), ("not_null", False), ("unique", False)]
    assert shown(marquez) == latest
    marquez.model.table(STORES)["columns"].append(column("opened"))
    driver.publish()
    assert shown(marquez) == latest
    driver.assertions = [FRESH]
    driver.publish()
    assert shown(marquez) == [("freshness", True), ("unique", False)]


def test_a_result_that_marquez_holds_is_not_sent_again(marquez):
    driver = published(marquez)
    results = (result(FILLED, "fail"), result(FRESH, "warn"))
    driver.push(*results)
    before = marquez.view.event_count()
    driver.push(*results)
    driver.publish()
    assert marquez.view.event_count() == before


def test_a_check_that_returns_has_each_run_once(marquez):
    driver = published(marquez)
    driver.push(result(FILLED, "fail"))
    driver.assertions = []
    driver.publish()
    published(marquez).push(result(FILLED, "fail"))
    assert [len(each.runs) for each in marquez.view.assertions()] == [1]


def test_a_result_never_repeats_a_column_that_is_withheld_and_not_yet_removed(faked):
    driver = published(faked)
    faked.model.hide(STORES, "city")
    faked.fake.forget_requests()
    assert driver.push(result(FRESH, "fail")) == [Fate.DELIVERED]
    assert "city" not in faked.fake.received_text()


def test_another_producers_tags_and_owners_are_read_back(marquez):
    driver = published(marquez)
    ours = marquez.view.dataset(STORES)["facets"]["tags"]["tags"]
    tags = [{"key": "tier", "value": "gold"}, {"key": "pii", "value": "true", "field": "city"}]
    owners = [{"name": "user:jo@example.com"}, {"name": "team:retail"}]
    marquez.view.change_facets(STORES, tags={"tags": ours + tags}, ownership={"owners": owners})
    read = driver.read(STORES)
    assert (read.itself.tags, read.columns["city"].tags) == (("tier:gold",), ("pii",))
    assert read.itself.owners == ("jo@example.com", "retail")


def test_a_stewards_text_that_a_lock_kept_is_still_theirs_afterwards(marquez):
    driver = published(marquez)
    key, city = marquez.view.dataset(STORES)["facets"]["schema"]["fields"]
    fields = [key, city | {"description": "The nearest one."}]
    edits = their_facets(documentation={"description": "Where we sell."}, schema={"fields": fields})
    marquez.view.emit("DatasetEvent", dataset=marquez.view.named(STORES, edits))
    driver.locked = {STORES}
    driver.publish()
    driver.publish()
    driver.locked = set()
    for holder in (marquez.model.table(STORES), *marquez.model.table(STORES)["columns"]):
        del holder["description"]
    driver.publish()
    table = marquez.table(STORES)
    assert table.description == "Where we sell."
    assert {x.name: x.description for x in table.columns} == {
        "id": None,
        "city": "The nearest one.",
    }


@write_only
def test_a_write_only_consumer_gets_the_current_facets_and_the_same_run_again(faked):
    driver = published(faked)
    faked.model.table(STORES)["description"] = "Where we sell."
    faked.model.hide(STORES, "city")
    faked.fake.forget_requests()
    for _ in range(2):
        assert driver.push(result(FRESH, "fail")) == [Fate.DELIVERED]
    start, end, *again = (each.json() for each in faked.fake.writes)
    assert [start, end] == again
    facets = end["inputs"][0]["facets"]
    assert facets["documentation"]["description"] == "Where we sell."
    assert [each["name"] for each in facets["schema"]["fields"]] == ["id"]


@write_only
def test_a_write_only_consumer_gets_no_result_before_its_table_and_cannot_be_read(faked):
    driver = Driver(faked)
    assert driver.push(result(FRESH, "fail")) == [Fate.UNMATCHED]
    assert not driver.answers(STORES)[STORES].absent
    assert faked.fake.writes == []
