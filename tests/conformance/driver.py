"""Drives a provider's optional abilities with a snapshot whose locks and assertions a case sets."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from provisa_dagster.catalogs.readback import Readout
from provisa_dagster.catalogs.results import Result
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.publish.bookkeeping import Books
from provisa_dagster.publish.plan import make_plan
from provisa_dagster.publish.reconcile import Reconciler
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.store.ledger import ledger_of

_FIRST_RUN = datetime(2026, 3, 1, 6, 30, 15, 123_000, UTC)


def result(assertion, status, run=0, **more):
    """Runs are an hour apart."""
    return Result(assertion, status, _FIRST_RUN + timedelta(hours=run), **more)


class Driver:
    def __init__(self, trial):
        self.trial = trial
        self.locked = set()
        self.assertions = []
        """Those on what the role may not read are left out of the snapshot."""

    def try_publish(self):
        self.trial.view.prepare(self.trial.model)
        with self.connected() as (target, scoped, client, ledger):
            ledger.claim()
            books, report = Books(ledger), TargetReport(target.id, target.catalog.provider)
            engine = Reconciler(client, target.provider.limits, 4, books, report, lambda *_: None)
            plan = make_plan(target.provider, scoped, books.bound)
            for each in plan.skipped:
                (report.fail if each.mendable else report.warn)(each.asset, each.message)
            engine.publish(plan, allow_mass_retire=False)
            books.save()
        return report

    def publish(self):
        report = self.try_publish()
        assert not report.errors, report.errors
        return report

    def answers(self, *tables):
        with self.connected() as (_, scoped, client, ledger):
            answers = list(client.read_back(scoped.snapshot, tables, ledger.bindings()))
        assert sorted(each.table for each in answers) == sorted(tables)
        return {each.table: each for each in answers}

    def read(self, table):
        answer = self.answers(table)[table]
        assert isinstance(answer, Readout), answer
        return answer

    def push(self, *results):
        """The fate of each."""
        with self.connected() as (_, scoped, client, ledger):
            receipts = list(client.push_results(scoped.snapshot, results, ledger.bindings()))
        assert len(receipts) == len(results)
        fates = {receipt.result: receipt.fate for receipt in receipts}
        return [fates[each] for each in results]

    @contextmanager
    def connected(self):
        effective = load_org(self.trial.org())
        (target,) = effective.select([self.trial.settings["catalogs"][0]["id"]])
        scoped = Snapshots().of(effective.model, replace(target, locked=frozenset(self.locked)))
        tables = scoped.snapshot.tables
        served = {(t.name, name) for t in tables for name in (None, *(c.name for c in t.columns))}
        assertions = tuple(each for each in self.assertions if (each.table, each.column) in served)
        scoped = replace(scoped, snapshot=replace(scoped.snapshot, assertions=assertions))
        with self.trial.store() as store, target.connect() as client:
            health = client.check()
            assert health.ok, health.message
            yield target, scoped, client, ledger_of(store, target.destination, target.provider)
