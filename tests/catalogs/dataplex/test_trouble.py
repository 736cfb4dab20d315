"""Tokens, quotas, operations and refusals."""

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.problems import BadInput
from tests.conformance.shop import ORDERS, STORES
from tests.publishing import about


def test_tokens_that_expire_in_mid_publish_are_renewed(catalog):
    catalog.view.prepare(catalog.model)
    catalog.configure(connections=1)
    catalog.fake.requests_per_token = 5
    catalog.publish()
    assert catalog.fake.statuses[401] >= 3
    assert catalog.names() == catalog.due()


def test_a_spent_quota_is_waited_out(catalog):
    catalog.configure(retries=0)
    catalog.fake.quota["dataAssets"], catalog.fake.refill_after = 1, 4
    catalog.publish()
    assert catalog.fake.statuses[429] == 4
    assert catalog.names() == catalog.due()


def test_a_quota_that_stays_spent_is_named_and_the_next_publish_goes_on(catalog):
    catalog.configure(retries=0, quota_wait_seconds=0.03)
    catalog.fake.quota["dataAssets"] = 2
    (error,) = catalog.try_publish().errors
    assert "`quotas.asset_writes`" in error.message
    catalog.fake.quota["dataAssets"] = 1
    catalog.publish()
    assert catalog.names() == catalog.due()


def test_a_publish_too_long_for_its_quota_keeps_to_it_and_the_next_goes_on(catalog):
    unhurried = catalog.settings["catalogs"][0]["quotas"]
    catalog.configure(quotas=unhurried | {"asset_writes": 1})
    catalog.settings["metadata_export"]["deadline_seconds"] = 2
    assert "deadline_seconds" in catalog.try_publish().errors[-1].message
    assert len(catalog.names()) <= 1
    catalog.configure(quotas=unhurried)
    del catalog.settings["metadata_export"]["deadline_seconds"]
    catalog.publish()
    assert catalog.names() == catalog.due()


def test_a_failed_operation_is_reported_against_its_asset(catalog):
    catalog.fake.failing_operations = "orders"
    report = catalog.try_publish()
    assert "the resource is not ready" in about(report.errors, ORDERS)[0]
    assert (len(report.errors), catalog.names()) == (1, catalog.due(without=[ORDERS]))


def test_an_operation_that_never_ends_is_not_called_published_nor_repeated(catalog):
    catalog.configure(timeout_seconds=0.5)
    catalog.fake.stalled = True
    report = catalog.try_publish()
    assert "had not ended after 0.5 seconds" in about(report.errors, "trade")[0]
    assert "blocked" in about(report.errors, ORDERS)[0]
    assert sum(report.targets[0].published.values()) == 0
    catalog.fake.stalled = False
    catalog.configure(timeout_seconds=30)
    catalog.publish()
    assert (len(catalog.view.products()), catalog.names()) == (2, catalog.due())


def test_a_member_in_another_location_is_refused_among_good_ones_as_check_foretold(catalog):
    catalog.model["sources"].append({"id": "lake", "type": "bigquery", "database": "acme-sales"})
    catalog.model.table(catalog.model.add_table("visits")).update(source_id="lake", schema="web")
    catalog.fake.datasets["acme-sales", "web"] = {"location": "us", "tables": {"visits": {}}}
    (error,) = catalog.try_publish().errors
    assert error.asset == "lake.web.visits"
    assert "is not in the location europe-west1" in error.message
    assert catalog.names() == catalog.due(without=[error.asset])
    (warning,) = catalog.check()["dataplex"].warnings
    assert warning.startswith("lake.web.visits: cannot find its object in europe-west1")


def test_an_edit_between_our_read_and_our_write_is_kept(catalog, monkeypatch):
    catalog.publish()
    resources = catalog.fake.state.resources
    path, patch = catalog.view.asset(STORES)["name"].split("/", 4)[-1], resources.patch

    def overtaken(root, *ours):
        monkeypatch.undo()
        patch(root, path, {"labels": resources.find(path)["labels"] | {"seen": ""}}, ["labels"])
        return patch(root, *ours)

    monkeypatch.setattr(resources, "patch", overtaken)
    catalog.model.table(STORES)["cache_ttl"] = 77
    catalog.publish()
    labels = catalog.view.asset(STORES)["labels"]
    assert (labels["seen"], labels["provisa-freshness-seconds"]) == ("", "77")


@pytest.mark.parametrize(
    ("wrong", "reach", "told"),
    [
        ({"gcp_project": "acme-dta"}, Reach.UNAUTHORIZED, "project acme-dta"),
        ({"gcp_location": "europe-west"}, Reach.UNREACHABLE, "`gcp_location`"),
        ({"google_service_account_json": "key.json"}, Reach.UNAUTHORIZED, "not its path"),
    ],
)
def test_a_wrong_setting_is_told(catalog, wrong, reach, told):
    catalog.configure(**wrong)
    health = catalog.check()["dataplex"]
    assert health.reach is reach
    assert told in health.message


@pytest.mark.parametrize("setting", ["gcp_project", "gcp_location", "google_service_account_json"])
def test_a_catalog_without_its_place_or_key_is_refused(catalog, setting):
    del catalog.settings["catalogs"][0][setting]
    with pytest.raises(BadInput, match=setting):
        catalog.plan()
