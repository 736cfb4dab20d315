"""When the catalog misbehaves, nothing is damaged and the report says what happened."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.publish.run import publish
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, column
from tests.conformance.trial import needs
from tests.publishing import about, succeeded
from tests.servers.faults import REFUSED, Faults
from tests.servers.view import Ability


def assert_equal_to_an_undisturbed_publish(catalog):
    held = catalog.holdings()
    catalog.fake.heal()
    catalog.fake.wipe()
    catalog.lose_store()
    catalog.publish()
    assert held == catalog.holdings()


@needs(http=True)
def test_one_request_in_ten_turned_away_costs_nothing(catalog):
    catalog.fake.faults.fail_one_in = 10
    catalog.publish()
    catalog.model.remove_table(STORES)
    catalog.publish()
    while len(catalog.fake.requests) < 20:  # a frugal provider must meet both statuses too
        catalog.publish()
    assert {429, 503} <= set(catalog.fake.statuses)
    assert_equal_to_an_undisturbed_publish(catalog)


@needs(http=True)
@pytest.mark.parametrize("answer", ["fail", "drop"])
def test_a_write_whose_answer_is_lost_is_not_duplicated(catalog, answer):
    catalog.fake.faults.after_write = answer
    catalog.try_publish()  # a write that is unsafe to repeat may be left to the next publish
    assert catalog.fake.faults.after_write_times < Faults.after_write_times
    catalog.fake.heal()
    catalog.publish()
    assert_equal_to_an_undisturbed_publish(catalog)


@needs(Ability.DESCRIPTIONS, http=True)
def test_a_refused_table_is_named_with_the_reason_and_costs_no_other(catalog):
    catalog.model.table(STORES)["description"] = "Something unwelcome."
    catalog.fake.faults.refuse_writes = "unwelcome"
    report = catalog.try_publish()
    assert not report.ok
    assert any(REFUSED in message for message in about(report.errors, STORES))
    assert about(report.errors, ORDERS) == about(report.errors, CUSTOMERS) == []
    assert set(catalog.names()) >= set(catalog.due(without=[STORES]))
    catalog.fake.heal()
    catalog.publish()
    assert catalog.table(STORES).description == "Something unwelcome."


@needs(http=True)
def test_a_retirement_that_failed_is_reported_and_finished_later(catalog):
    catalog.publish()
    catalog.model.remove_table(STORES)
    catalog.configure(retries=0)
    catalog.fake.faults.fail_writes = ""
    assert not catalog.try_publish().ok
    assert STORES in catalog.names()
    catalog.fake.heal()
    catalog.publish()
    assert catalog.names() == catalog.due()


@needs(Ability.COLUMNS | Ability.DESCRIPTIONS, http=True)
def test_a_table_too_large_to_send_is_never_cut_short_in_silence(catalog):
    columns = [column(f"reading_{number}", description="Long. " * 40) for number in range(300)]
    large = catalog.model.add_table("readings", columns)
    catalog.fake.faults.max_body_bytes = 60_000
    report = catalog.try_publish()
    assert set(catalog.names()) >= set(catalog.due(without=[large]))
    assert about(report.errors, large) or len(catalog.columns(large)) == len(columns)


@needs(http=True)
@pytest.mark.parametrize("failing", ["", "stores"], ids=["all", "one_table"])
def test_a_failed_read_erases_nothing(catalog, failing):
    catalog.publish()
    if catalog.can(Ability.ADD_TAG):
        catalog.view.add_tag(STORES, "reviewed")
    before = catalog.holdings()
    catalog.configure(retries=0)
    catalog.fake.faults.fail_reads = failing
    catalog.try_publish()
    assert catalog.holdings() == before


@needs(http=True)
@pytest.mark.parametrize("fault", ["down", "hang", "impostor"])
def test_a_catalog_out_of_reach_is_told_as_such_and_catches_up(catalog, fault):
    catalog.configure(retries=0, timeout_seconds=0.2)
    setattr(catalog.fake.faults, fault, True)
    (health,) = catalog.check().values()
    assert health.reach is Reach.UNREACHABLE
    report = catalog.try_publish()
    assert not report.ok
    assert report.errors
    assert sum(report.targets[0].published.values()) == 0
    catalog.fake.heal()
    catalog.configure(timeout_seconds=30)
    catalog.publish()
    assert catalog.names() == catalog.due()


@needs(http=True)
def test_a_refused_credential_is_told_as_such_and_never_shown(catalog, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    accepted = catalog.publish()
    catalog.fake.faults.unauthorized = True
    (health,) = catalog.check().values()
    assert health.reach is Reach.UNAUTHORIZED
    refused = catalog.try_publish()
    assert not refused.ok
    documents = json.dumps([accepted.document(), refused.document(), catalog.plan()])
    stored = catalog.stores[-1].read_bytes().decode(errors="replace")
    shown = [
        health.message,
        documents,
        stored,
        caplog.text,
        *capfd.readouterr(),
        catalog.view.text(),
    ]
    assert [secret for secret in catalog.fake.secrets() if secret in "\n".join(shown)] == []


def test_overlapping_publishes_take_turns(catalog):
    watched = catalog.fake and catalog.harness.over_http
    if watched:
        catalog.fake.latency_ms = 2
    catalog.configure(connections=1)
    catalog.view.prepare(catalog.model)
    org = catalog.org()
    with catalog.store() as first, catalog.store() as second, ThreadPoolExecutor() as threads:
        for report in threads.map(publish, [org, org], [first, second]):
            succeeded(report)
    assert catalog.names() == catalog.due()
    assert not watched or catalog.fake.peak_concurrency == 1
