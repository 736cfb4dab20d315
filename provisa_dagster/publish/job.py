"""One target's turn: take its lease, connect, reconcile, and never raise."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import cast

from provisa_dagster.catalogs.abilities import SharesRows
from provisa_dagster.catalogs.protocol import Bindings, Health
from provisa_dagster.orgs.effective import Effective, OrgLoader
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.bookkeeping import Books
from provisa_dagster.publish.dispatch import Stopped
from provisa_dagster.publish.exposure import Exposure, exposure_of
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.plan import Action, Plan
from provisa_dagster.publish.reconcile import Reconciler
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.snapshots import NO_ROLE, Snapshots
from provisa_dagster.publish.widening import Guarded, Unshared, guarded_plan, unshared_beyond
from provisa_dagster.snapshot.withheld import Scoped
from provisa_dagster.store.leases import Lease
from provisa_dagster.store.ledger import Ledger, SiteTaken, ledger_of
from provisa_dagster.store.store import Store
from provisa_dagster.transport.failures import CatalogError, Halted
from provisa_dagster.transport.halt import halting_when, pause

Progress = Callable[[str, str, int, int], None]
"""Is told the catalog, what is being done, how much of it is done, and how much there is."""

_LEASE_POLL_SECONDS = 0.25


class TargetJob:
    def __init__(
        self,
        loader: OrgLoader,
        effective: Effective,
        target: Target,
        store: Store,
        progress: Progress,
        cancelled: threading.Event,
    ) -> None:
        self._loader = loader
        self._effective = effective
        self._target = target
        self._store = store
        self._advance = partial(progress, target.id)
        self._cancelled = cancelled
        self._lease = Lease(store, effective.org, target.id)
        self._leased = False
        self._started = time.monotonic()
        self._report = TargetReport(target.id, target.catalog.provider)

    def publish(self, snapshots: Snapshots, options: Options) -> TargetReport:
        with self._reporting(), self._turn():
            self._publish(snapshots, options)
        return self._report

    def retire(self) -> TargetReport:
        with self._reporting(), self._turn():
            ledger = self._ledger()
            with self._connected(ledger) as (reconciler, _):
                reconciler.retire_all()
            if self._report.ok:
                ledger.release()
        return self._report

    def _publish(self, snapshots: Snapshots, options: Options) -> None:
        # The wait for the lease can be long, and what was true before it may have been revoked.
        effective = self._effective = self._loader.load()
        (self._target,) = effective.select([self._target.id])
        self._report.revision = effective.revision
        if effective.refusal:
            raise Stopped(effective.refusal)
        if self._target.role is None:
            raise Stopped(NO_ROLE)
        ledger = self._ledger()
        last = cast(Exposure, ledger.exposure())
        self._advance("planning", 0, 1)
        scoped = snapshots.of(effective.model, self._target, last)
        if options.dry_run:
            bound = ledger.bindings()
            plan = self._plan(scoped, bound, ledger.unshared() or {}, options).plan
            self._describe_dry_run(plan, len(plan.retirement(bound).all))
            return
        with self._connected(ledger) as (reconciler, books):
            if not isinstance(self._target.provider, SharesRows):
                plan = self._plan(scoped, books.bound, {}, options).plan
            else:
                if (known := ledger.unshared()) is None:
                    known = unshared_beyond(reconciler.recall(), self._target.provider, scoped)
                guarded = self._plan(scoped, books.bound, known, options)
                ledger.remember_unshared(guarded.unshared)
                plan = guarded.plan
            reconciler.publish(plan, allow_mass_retire=options.consents(effective.revision))
        revision = effective.revision if self._report.ok else None
        ledger.remember(self._shown(last, exposure_of(scoped.snapshot)), revision=revision)

    def _plan(self, scoped: Scoped, bound: Bindings, known: Unshared, options: Options) -> Guarded:
        consent = options.consents_to_widening(self._effective.revision)
        guarded = guarded_plan(self._target.provider, scoped, bound, known, consent=consent)
        self._describe(guarded.plan)
        for each in guarded.waiting:
            self._report.fail(each.asset, each.message)
        return guarded

    def _describe(self, plan: Plan) -> None:
        report = self._report
        report.withheld_tables = plan.scoped.withheld_tables_by_cause()
        report.warnings += plan.scoped.warnings
        if warning := plan.scoped.why_empty():
            report.warn(report.catalog, warning)
        for skipped in plan.skipped:
            (report.fail if skipped.mendable else report.warn)(skipped.asset, skipped.message)

    def _describe_dry_run(self, plan: Plan, retirements: int) -> None:
        changes = sum(action is not Action.KEEP for action in plan.actions.values())
        message = f"dry run, nothing sent: {changes} to add or change, {retirements} to retire"
        self._report.warn(self._report.catalog, message)

    def _shown(self, last: Exposure, now: Exposure) -> Exposure:
        """A table whose write failed still shows what it did before."""
        failed = self._report.has_failed
        kept = {name: table for name, table in last.items() if failed(name)}
        return kept | {name: table for name, table in now.items() if not failed(name)}

    def _ledger(self) -> Ledger:
        if self._target.unset:
            raise BadInput(self._target.unset)
        return ledger_of(self._store, self._target.destination, self._target.provider)

    @contextmanager
    def _connected(self, ledger: Ledger) -> Iterator[tuple[Reconciler, Books]]:
        provider, report = self._target.provider, self._report
        self._advance("connecting", 0, 1)
        with self._target.connect() as client:
            health = client.check()
            if not health.ok:
                raise Stopped(health.message)
            # Only now, so that a mistyped address does not cost the bindings of the right one.
            if before := ledger.claim():
                where = f"{before.address} (namespace {before.namespace})"
                report.warn(report.catalog, f"it has moved; what is at {where} stays there")
            books = Books(ledger)
            connections = self._target.catalog.connections
            try:
                yield (
                    Reconciler(client, provider.limits, connections, books, report, self._advance),
                    books,
                )
            finally:
                if self._lease.held:
                    books.save()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with halting_when(self._reason_to_stop):
            while not self._lease.take():
                self._advance("waiting for another publish to end", 0, 1)
                pause(_LEASE_POLL_SECONDS)
            self._leased = True
            with self._lease.kept():
                yield

    def _reason_to_stop(self) -> str | None:
        deadline = self._effective.settings.export.deadline_seconds
        if self._cancelled.is_set():
            return "the publish was cancelled"
        if time.monotonic() - self._started > deadline:
            doing = "the publish" if self._leased else "the wait for another publish"
            return f"{doing} passed `metadata_export.deadline_seconds` ({deadline:g} s)"
        if self._leased and not self._lease.held:
            return "the publish lost its lease on this catalog, and stopped writing"
        return None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """One target's failure, whatever it is, is its own."""
        try:
            yield
        except (Stopped, Halted, BadInput, SiteTaken, OutOfReach) as error:
            self._report.stop(str(error))
        except CatalogError as error:
            self._report.stop(Health.failed(error).message)
        except Exception as error:
            self._report.stop(describe_fault(error))
        self._report.seconds = time.monotonic() - self._started
        self._advance("done" if self._report.ok else "failed", 1, 1)
