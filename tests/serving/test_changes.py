"""From an edit to a settled record, without Dagster: the watch, the backlog and the answer."""

import pytest
from sqlalchemy import func, select, update

from provisa_dagster.model.syntax.text import Text
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.outline import stored_outlines
from provisa_dagster.problems import BadInput
from provisa_dagster.publish import watch as watching
from provisa_dagster.publish.backlog import Owed, claim_due
from provisa_dagster.publish.changes import (
    Change,
    NoDaemon,
    add_change,
    await_report,
    daemon_alive,
    report_of,
)
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.run import Publication
from provisa_dagster.store import schema
from provisa_dagster.store.changes import untaken_changes
from provisa_dagster.store.deliveries import open_deliveries
from provisa_dagster.store.pruning import prune
from provisa_dagster.store.pulses import DAEMON, beat
from provisa_dagster.store.reports import save_report
from tests.serving.server import eventually, save
from tests.serving.tenant import Tenant
from tests.store.conftest import postgres, store, store_url  # noqa: F401


class Daemon:
    """The steps that the sensor and a run take, one at a time."""

    def __init__(self, opened, tenant, **org):
        self.store = opened
        self.org = Org(str(tenant.file), tenant.org, **org)
        self.watch = watching.OrgWatch(opened, tenant.org, self.org)
        self.runs = 0

    def tick(self):
        self.watch.look(untaken_changes(self.store))
        return claim_due(self.store, lambda *_: True)

    def begin(self):
        return Owed(self.store, self.org.id)

    def run(self, catalogs, consent=None, owed=None):
        owed = owed or self.begin()
        self.runs += 1
        publication = Publication(OrgLoader(self.org), self.store)
        options = Options(allow_mass_retire=bool(consent), revision=consent)
        for report in publication.publish(publication.effective.select(catalogs), options):
            save_report(self.store, self.org.id, f"run-{self.runs}", report.document())
            owed.settle(report, options, f"run-{self.runs}")

    def drain(self):
        due = self.tick()
        for each in due:
            self.run(each.catalogs, each.mass_retire_revision)
        return [set(each.catalogs) for each in due]

    def owed(self):
        return {each.catalog: each.due_in for each in open_deliveries(self.store)}

    def let_time_pass(self):
        owed = update(schema.deliveries).where(schema.deliveries.c.due_at.is_not(None))
        self.store.run(lambda connection: connection.execute(owed.values(due_at=0)))


@pytest.fixture(autouse=True)
def no_wait_between_reads(monkeypatch):
    monkeypatch.setattr(watching, "STILL_SECONDS", 0)


@pytest.fixture
def shop(tmp_path, fakes):
    return Tenant(tmp_path, "shop", {"main": fakes.marquez(), "docs": fakes.folder()})


@pytest.fixture
def daemon(store, shop):  # noqa: F811
    started = Daemon(store, shop)
    assert started.drain() == [{"main", "docs"}]
    assert not started.owed()
    return started


def test_an_idle_look_parses_nothing_even_after_a_restart(daemon, shop, monkeypatch):
    parsed = []
    parse = Text.parse
    monkeypatch.setattr(Text, "parse", lambda text: parsed.append(text) or parse(text))
    assert daemon.tick() == Daemon(daemon.store, shop).tick() == parsed == []
    shop.describe("New.")
    assert daemon.tick() and parsed


def test_included_files_and_a_settings_file_count(daemon, shop, tmp_path):
    terms, settings = tmp_path / "more.json", tmp_path / "settings.json"
    save(terms, {"domains": [{"id": "one"}]})
    save(settings, {"metadata_export": shop.document()["metadata_export"]})
    shop.model["includes"] = [terms.name]
    shop.save()
    daemon = Daemon(daemon.store, shop, settings=str(settings))
    assert daemon.drain() and not daemon.drain()
    save(terms, {"domains": [{"id": "two"}]})
    assert daemon.drain() == [{"main", "docs"}]
    del shop.catalogs["docs"]
    save(settings, {"metadata_export": shop.document()["metadata_export"]})
    assert daemon.drain() == [{"main"}]
    assert not daemon.owed()


def test_a_revision_that_moves_between_the_two_reads_is_not_recorded(daemon, shop, monkeypatch):
    shop.describe("First half.")
    with monkeypatch.context() as patched:
        patched.setattr(watching.time, "sleep", lambda _: shop.describe("Second half."))
        assert daemon.tick() == []
    assert daemon.drain() == [{"main", "docs"}]


def test_a_change_that_arrives_during_a_run_is_not_settled_by_it(daemon, shop):
    add_change(daemon.store, Change("shop", "first"))
    (due,) = daemon.tick()
    owed = daemon.begin()
    later = add_change(daemon.store, Change("shop", "second"))
    daemon.watch.look(untaken_changes(daemon.store))
    daemon.run(due.catalogs, owed=owed)
    assert report_of(daemon.store, later) is None
    assert daemon.drain() == [{"main", "docs"}]
    assert report_of(daemon.store, later).run_id == "run-3"


def test_a_run_that_read_an_older_revision_does_not_finish_the_record(daemon, shop):
    shop.describe("New.")
    (due,) = daemon.tick()
    shop.describe("As at first.")  # as on a machine whose copy of the file lags
    daemon.run(due.catalogs)
    assert daemon.owed().keys() == {"main", "docs"}


def test_a_revision_that_only_a_reconcile_saw_is_put_right(daemon, shop):
    shop.describe("Gone again before the sensor looks.")
    daemon.run(["main"])
    shop.describe("As at first.")
    assert daemon.drain() == [{"main"}]
    assert shop.holds("main") == shop.should_hold("main")


@pytest.mark.parametrize(
    ("fault", "delays"),
    [
        ({"unauthorized": True}, [5, 15, 45, 135, 405, 900, 900]),
        ({"refuse_writes": "db.public.t1"}, [60, 180, 540, 1620, 4860, 14580, 21600]),
    ],
)
def test_a_target_that_fails_is_retried_alone_and_ever_later(daemon, shop, fault, delays):
    vars(shop.catalogs["main"].faults).update(fault)
    shop.describe("New.")
    assert daemon.drain() == [{"main", "docs"}]
    for delay in delays:
        assert daemon.owed() == {"main": pytest.approx(delay, abs=4)}
        daemon.let_time_pass()
        assert daemon.drain() == [{"main"}]
    assert daemon.drain() == []
    shop.catalogs["main"].heal()
    shop.describe("An edit does not wait for the retry.")
    assert daemon.drain() == [{"main", "docs"}]
    assert not daemon.owed()


def test_a_run_that_never_reports_is_tried_again(daemon, shop):
    shop.describe("New.")
    assert [due.attempt for due in daemon.tick()] == [1]
    assert daemon.tick() == []
    daemon.let_time_pass()
    assert [due.attempt for due in daemon.tick()] == [2]


def test_a_target_with_no_role_is_not_retried(daemon, shop):
    document = shop.document()
    del document["metadata_export"]["targets"][0]["role"]
    save(shop.file, document)
    assert daemon.drain() and not daemon.owed()


def test_consent_is_for_the_catalogs_and_revision_that_it_names(daemon, shop, tmp_path):
    shop.model = Tenant(tmp_path, "large", {}, tables=12).model
    shop.save()
    daemon.drain()
    del shop.model["tables"][2:]
    shop.save()
    (queued,) = daemon.tick()
    revision = stored_outlines(daemon.store)["shop"].revision
    number = add_change(daemon.store, Change("shop", "yes", ("main",), True, revision))
    daemon.watch.look(untaken_changes(daemon.store))
    daemon.run(queued.catalogs)
    assert report_of(daemon.store, number) is None  # that run did not have the consent
    assert daemon.drain() == [{"main"}]
    assert report_of(daemon.store, number).ok
    assert (len(shop.holds("main")), len(shop.holds("docs"))) == (2, 12)


def test_a_partial_publish_answers_its_request_and_stays_owed(daemon, shop):
    shop.catalogs["main"].wipe()
    shop.catalogs["main"].faults.refuse_writes = "db.public.t1"
    number = add_change(daemon.store, Change("shop", "now", manual=True))
    daemon.drain()
    report = await_report(daemon.store, number, timeout=0)
    assert [(error.target, error.asset) for error in report.errors] == [("main", "db.public.t1")]
    assert daemon.owed().keys() == {"main"}


def test_a_broken_model_keeps_its_outline_and_gets_one_run_of_the_snapshot(daemon, shop):
    outline = stored_outlines(daemon.store)["shop"]
    shop.file.write_text("{")
    assert [due.catalogs for due in daemon.tick()] == [()]
    daemon.begin()
    assert stored_outlines(daemon.store)["shop"] == outline
    assert not daemon.owed() and not daemon.tick()
    shop.save()
    assert daemon.drain() == [{"main", "docs"}]


def test_a_model_broken_by_its_environment_recovers_at_the_next_start(daemon, shop, monkeypatch):
    shop.catalog_settings = {"namespace": "${env:SERVING_NAMESPACE}"}
    shop.save()
    assert [due.catalogs for due in daemon.tick()] == [()]
    monkeypatch.setenv("SERVING_NAMESPACE", "shop")
    assert Daemon(daemon.store, shop).drain() == [{"main", "docs"}]


def test_a_disabled_org_gets_no_run_and_a_request_is_told_why(daemon, shop):
    waiting = add_change(daemon.store, Change("shop", "before"))
    daemon.tick()
    shop.export["enabled"] = False
    shop.save()
    late = add_change(daemon.store, Change("shop", "after"))
    assert daemon.tick() == [] and not daemon.owed()
    assert stored_outlines(daemon.store)["shop"].cron is None
    for number in (waiting, late):
        with pytest.raises(BadInput, match="enabled` is false"):
            report_of(daemon.store, number)


def test_a_request_for_an_unknown_target_is_refused(daemon):
    number = add_change(daemon.store, Change("shop", "now", ("nowhere",)))
    assert daemon.tick() == []
    with pytest.raises(BadInput, match="no target 'nowhere'"):
        report_of(daemon.store, number)


def test_waiting_ends_when_there_is_no_daemon_or_no_time(daemon):
    number = add_change(daemon.store, Change("shop", "now"))
    with pytest.raises(NoDaemon):
        await_report(daemon.store, number, timeout=60)
    beat(daemon.store, DAEMON)
    assert daemon_alive(daemon.store)
    with pytest.raises(TimeoutError):
        await_report(daemon.store, number, timeout=0)


def test_an_org_that_leaves_the_orgs_file_is_forgotten(daemon, shop, tmp_path, monkeypatch):
    number = add_change(daemon.store, Change("shop", "before"))
    daemon.tick()
    listing = tmp_path / "orgs.json"
    monkeypatch.setenv("PROVISA_DAGSTER_ORGS", str(listing))
    watch = watching.Watch(daemon.store)
    listing.write_text("orgs: [")
    watch.poll()
    eventually(lambda: watch.settled, "the first look")
    assert "orgs.json" in watch.listing_problem and "shop" in stored_outlines(daemon.store)
    save(listing, {"orgs": []})
    watch.poll()
    assert not stored_outlines(daemon.store) and not daemon.owed() and not watch.listing_problem
    with pytest.raises(BadInput, match="no org 'shop'"):
        report_of(daemon.store, number)


def test_pruning_keeps_only_what_is_owed_and_each_last_report(daemon, shop):
    def count(table):
        return daemon.store.run(lambda db: db.scalar(select(func.count()).select_from(table)))

    for text in ("One.", "Two.", "Three."):
        shop.catalogs["main"].faults.unauthorized = text == "Three."
        shop.describe(text)
        daemon.drain()
    tables = (schema.changes, schema.deliveries, schema.reports)
    prune(daemon.store, keep_seconds=3600)
    assert list(map(count, tables)) == [4, 8, 8]
    prune(daemon.store, keep_seconds=-1)
    assert list(map(count, tables)) == [1, 2, 2]
    assert daemon.owed().keys() == {"main"}
