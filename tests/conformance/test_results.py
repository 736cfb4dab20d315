"""One assertion for each check and one result for each run, on the right dataset or on none."""

from contextlib import suppress
from dataclasses import replace

import pytest

from provisa_dagster.catalogs.results import Fate
from provisa_dagster.snapshot.types import Assertion
from provisa_dagster.transport.failures import CatalogError
from tests.conformance.driver import result
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, column
from tests.conformance.trial import declaring, needs
from tests.publishing import succeeded
from tests.servers.view import Ability, Run

FRESH = Assertion("fresh", STORES, None, "Stores are fresh", "freshness", "timeliness")
FILLED = Assertion("born-1", CUSTOMERS, "birth_year", "Birth is known", "not_null", "completeness")
LINK = "https://checks.example.com/runs/7?a=1&b=2"


def held(catalog):
    found = catalog.view.assertions()
    assert len({each.name for each in found}) == len(found), found
    return {each.name: each for each in found}


def verdicts(catalog):
    return {name: [run.passed for run in each.runs] for name, each in held(catalog).items()}


@pytest.fixture
def checked(driver):
    """Two checks that have each run once."""
    driver.assertions = [FRESH, FILLED]
    driver.publish()
    assert driver.push(result(FRESH, "pass"), result(FILLED, "fail")) == [Fate.DELIVERED] * 2
    return driver


@declaring("takes_results")
def test_a_later_pass_updates_the_assertion_that_failed(catalog, checked):
    before = held(catalog)[FILLED.name]
    assert (before.table, before.column) == (CUSTOMERS, "birth_year")
    checked.publish()
    passed = result(FILLED, "pass", 1, metric_value=0.25, link=LINK)
    checked.push(passed, result(FRESH, "warn", 1))
    after = held(catalog)[FILLED.name]
    assert after.id == before.id
    assert after.runs == (Run(result(FILLED, "fail").at, False), Run(passed.at, True, 0.25, LINK))
    assert verdicts(catalog)[FRESH.name] == [True, False]


@declaring("takes_results")
def test_a_result_that_is_sent_again_is_held_once(catalog, checked):
    again = (result(FILLED, "fail"), result(FILLED, "pass", 1))
    assert checked.push(*again) == checked.push(*again) == [Fate.DELIVERED] * 2
    assert verdicts(catalog) == {FRESH.name: [True], FILLED.name: [False, True]}


@declaring("takes_results")
@needs(http=True)
@pytest.mark.parametrize("answer", ["fail", "drop"])
def test_a_result_whose_answer_is_lost_is_held_once(catalog, checked, answer):
    catalog.fake.faults.after_write, catalog.fake.faults.after_write_times = answer, 1
    assert checked.push(result(FILLED, "pass", 1)) == [Fate.DELIVERED]
    assert not catalog.fake.faults.after_write_times
    assert verdicts(catalog)[FILLED.name] == [False, True]


@declaring("takes_results")
@needs(http=True)
@pytest.mark.parametrize("fault", ["fail_reads", "fail_writes"])
def test_a_failing_catalog_neither_takes_a_result_nor_lacks_its_dataset(catalog, checked, fault):
    catalog.configure(retries=0)
    late = result(FILLED, "pass", 1)
    with checked.connected() as (_, scoped, client, ledger), suppress(CatalogError):
        setattr(catalog.fake.faults, fault, "")
        (receipt,) = client.push_results(scoped.snapshot, [late], ledger.bindings())
        assert receipt.fate is Fate.UNAVAILABLE
    catalog.fake.heal()
    assert verdicts(catalog)[FILLED.name] == [False]
    checked.push(late)
    assert verdicts(catalog)[FILLED.name] == [False, True]


@declaring("takes_results")
def test_a_renamed_check_keeps_its_assertion(catalog, checked):
    before = held(catalog)[FILLED.name]
    renamed = replace(FILLED, name='A <b>"year"</b> & more', dimension="validity")
    checked.assertions = [renamed]
    checked.publish()
    checked.push(result(renamed, "pass", 1))
    assert held(catalog)[renamed.name].id == before.id
    assert verdicts(catalog) == {renamed.name: [False, True]}


@declaring("takes_results")
def test_awkward_ids_and_columns_stay_apart(catalog, driver):
    table = catalog.model.add_table("a.b c", [column("x.y"), column("größe/%")])
    driver.assertions = [
        Assertion(check_id, table, name, f"check {index}", "custom")
        for index, (check_id, name) in enumerate(
            [("a::b.c", "x.y"), ('a/b"?#,(', "größe/%"), ("é" * 300, None), ("é" * 301, None)]
        )
    ]
    for _ in range(2):
        driver.publish()
        assert set(driver.push(*(result(x, "pass") for x in driver.assertions))) == {Fate.DELIVERED}
    found = {name: (x.table, x.column, len(x.runs)) for name, x in held(catalog).items()}
    assert found == {each.name: (table, each.column, 1) for each in driver.assertions}


@declaring("takes_results")
def test_results_change_nothing_else_that_the_catalog_holds(catalog, driver):
    driver.assertions = [FRESH, replace(FILLED, table=TOTALS, column="spent")]
    driver.publish()
    catalog.view.edit_description(STORES, "Where we sell.")
    before = catalog.holdings()
    driver.push(*(result(each, "fail") for each in driver.assertions))
    assert catalog.holdings() == before


@declaring("takes_results")
@needs(http=True)
def test_a_publish_after_results_has_nothing_to_write(catalog, checked):
    catalog.fake.forget_requests()
    checked.publish()
    assert catalog.fake.writes == []


@declaring("takes_results")
@needs(Ability.DELETE_TABLE)
def test_a_result_on_what_the_catalog_lacks_is_unmatched(catalog, checked):
    catalog.view.delete_table(STORES)
    catalog.model.table(ORDERS)["columns"].append(column("unpublished"))
    early = replace(FILLED, check_id="early", table=ORDERS, column="unpublished")
    checked.assertions.append(early)
    fates = checked.push(result(FRESH, "fail", 1), result(early, "fail"), result(FILLED, "pass", 1))
    assert fates == [Fate.UNMATCHED, Fate.UNMATCHED, Fate.DELIVERED]
    assert STORES not in catalog.names()
    assert "unpublished" not in catalog.text()


@declaring("takes_results")
@needs(Ability.CREATE_UNMARKED)
def test_another_teams_table_of_the_same_name_gets_no_result(catalog, driver):
    catalog.view.create_unmarked(STORES, "Made by another team.")
    driver.assertions = [FRESH]
    driver.try_publish()
    try:
        assert driver.push(result(FRESH, "fail")) == [Fate.UNMATCHED]
        assert held(catalog) == {}
    finally:
        catalog.view.delete_table(STORES)


@declaring("takes_results")
@pytest.mark.parametrize("store", ["kept", "lost"])
def test_an_assertion_goes_with_its_withheld_column_or_table(catalog, checked, store):
    assert "birth is known" in catalog.text()
    catalog.model.hide(CUSTOMERS, "birth_year")
    if store == "lost":
        catalog.lose_store()
    checked.publish()
    assert verdicts(catalog) == {FRESH.name: [True]}
    assert "birth" not in catalog.text()
    catalog.model.hide(STORES)
    checked.publish()
    assert held(catalog) == {}
    assert "stores are fresh" not in catalog.text()


@declaring("takes_results")
def test_a_check_that_is_gone_is_retired_and_the_other_stays(catalog, checked):
    checked.assertions = [FRESH]
    catalog.lose_store()
    checked.publish()
    assert verdicts(catalog) == {FRESH.name: [True]}
    assert "birth is known" not in catalog.text()
    succeeded(catalog.retire())
    assert held(catalog) == {}


@declaring("takes_results")
def test_another_orgs_assertions_are_untouched(catalog, checked):
    neighbour = catalog.neighbour()
    neighbour.publish()
    succeeded(neighbour.retire())
    assert verdicts(catalog) == {FRESH.name: [True], FILLED.name: [False]}
