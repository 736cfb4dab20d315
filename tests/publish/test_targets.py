"""Whole publishes: several targets, leases, deadlines and what is remembered between runs."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.run import Publication
from provisa_dagster.store.leases import Lease
from tests.conformance.shop import CUSTOMERS, TOTALS, Shop
from tests.publishing import Publisher, warnings_of
from tests.servers.harness import ROLE, settings_for
from tests.servers.openlineage.fake import FakeMarquez


@pytest.fixture
def shop(tmp_path):
    return Publisher(tmp_path, Shop(), settings_for("files", path="out"))


def snapshot_file(shop):
    return shop.model_file.parent / "out" / "acme" / "snapshot.json"


def start(shop, store, progress, options=Options()):  # noqa: B008
    publication = Publication(OrgLoader(shop.org()), store, progress)
    return lambda: list(publication.publish(publication.effective.select(None), options))


def test_a_target_that_fails_or_has_no_role_fails_alone(shop):
    with FakeMarquez() as fake:
        fake.faults.down = True
        shop.settings["catalogs"] += [
            {**fake.settings()["catalogs"][0], "retries": 0},
            {"id": "roleless", "provider": "files", "path": "roleless", "domains": ["*"]},
        ]
        shop.settings["metadata_export"]["targets"] += [
            {"catalog": "openlineage", "role": ROLE},
            {"catalog": "roleless"},
        ]
        report = shop.try_publish()
    assert {target.catalog: target.ok for target in report.targets} == {
        "files": True,
        "openlineage": False,
        "roleless": False,
    }
    assert "`role`" in report.errors[-1].message
    assert snapshot_file(shop).exists()
    assert not (shop.model_file.parent / "roleless").exists()


def test_a_disabled_org_and_a_broken_model_touch_nothing(shop):
    shop.publish()
    before = snapshot_file(shop).read_bytes()
    shop.model.hide(CUSTOMERS)
    shop.settings["metadata_export"]["enabled"] = False
    with pytest.raises(BadInput, match="enabled"):
        shop.try_publish()
    shop.settings["metadata_export"]["enabled"] = True
    shop.model["tables"][0]["domain_id"] = "nowhere"
    with pytest.raises(BadInput, match="nowhere"):
        shop.try_publish()
    assert snapshot_file(shop).read_bytes() == before


def test_a_second_publisher_waits_and_then_sends_the_model_as_it_is_by_then(shop):
    waiting = threading.Event()
    with shop.store() as store, ThreadPoolExecutor() as pool:
        lease = Lease(store, "acme", "files")
        assert lease.take()
        with lease.kept():
            run = start(shop, store, lambda _, doing, *__: "waiting" in doing and waiting.set())
            reports = pool.submit(run)
            assert waiting.wait(60)
            assert not snapshot_file(shop).exists()
            shop.model.hide(CUSTOMERS, "birth_year")
            shop.org()
        assert reports.result()[0].ok
    assert "birth_year" not in snapshot_file(shop).read_text()


def test_the_deadline_ends_a_wait_for_the_lease(shop):
    shop.settings["metadata_export"]["deadline_seconds"] = 0.2
    with shop.store() as store:
        assert Lease(store, "acme", "files").take()
    (error,) = shop.try_publish().errors
    assert "the wait for another publish passed" in error.message


def test_a_publisher_that_lost_its_lease_stops_writing(shop, monkeypatch):
    def lose_it(catalog, doing, done, total):
        if doing == "connecting":
            monkeypatch.setattr(Lease, "held", False)

    with shop.store() as store:
        (report,) = start(shop, store, lose_it)()
    assert "lost its lease" in report.errors[0].message
    assert not snapshot_file(shop).exists()


def test_consent_to_a_mass_retirement_is_for_one_revision(shop):
    extra = [shop.model.add_table(f"extra_{n}") for n in range(10)]
    shop.publish()
    for name in extra:
        shop.model.remove_table(name)
    with shop.store() as store:
        stale = Options(allow_mass_retire=True, revision="an-earlier-one")
        (report,) = start(shop, store, lambda *_: None, stale)()
    assert (report.ok, report.retired) == (False, 0)
    assert shop.publish(allow_mass_retire=True).targets[0].retired == 10


def test_a_view_that_cannot_be_traced_keeps_its_last_edges_within_the_role(shop):
    def sources():
        edges = json.loads(snapshot_file(shop).read_text())["lineage"]
        return {edge["source"]["column"] for edge in edges}

    shop.publish()
    assert sources() == {"buyer_id", "loyalty_tier", "amount"}
    shop.model.table(TOTALS)["view_sql"] = "SELECT FROM WHERE ("
    assert TOTALS in {warning.asset for warning in warnings_of(shop.publish())}
    assert sources() == {"buyer_id", "loyalty_tier", "amount"}
    shop.model.hide(CUSTOMERS, "loyalty_tier")
    shop.publish()
    assert sources() == {"buyer_id", "amount"}


def test_two_orgs_cannot_share_an_address_and_namespace(tmp_path):
    with FakeMarquez() as fake:
        settings = fake.settings()
        settings["catalogs"][0]["namespace"] = "shared"
        Publisher(tmp_path, Shop(), settings, "first").publish()
        fake.forget_requests()
        (error,) = Publisher(tmp_path, Shop(), settings, "second").try_publish().errors
        assert "another org" in error.message
        assert not fake.writes
