"""One turn at writing to a target: its lease, its connection and its deadline. It never raises."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from provisa_dagster.catalogs.protocol import Client, Health
from provisa_dagster.health.attempts import Activity, record_attempt
from provisa_dagster.orgs.effective import Effective, OrgLoader
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.bookkeeping import Books
from provisa_dagster.publish.dispatch import Stopped
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.publish.reconcile import Reconciler
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.snapshots import NO_ROLE
from provisa_dagster.store.leases import Lease
from provisa_dagster.store.ledger import Ledger, SiteTaken, ledger_of
from provisa_dagster.store.store import Store
from provisa_dagster.transport.failures import CatalogError, Halted
from provisa_dagster.transport.halt import halting_when, pause

Progress = Callable[[str, str, int, int], None]
"""Is told the catalog, what is being done, how much of it is done, and how much there is."""

_LEASE_POLL_SECONDS = 0.25


class Turn:
    def __init__(
        self,
        loader: OrgLoader,
        effective: Effective,
        target: Target,
        store: Store,
        progress: Progress,
        cancelled: threading.Event,
        activity: Activity = Activity.PUBLISH,
    ) -> None:
        self.effective = effective
        self.target = target
        self.store = store
        self.advance = partial(progress, target.id)
        self.report = TargetReport(target.id, target.catalog.provider)
        self._loader = loader
        self._cancelled = cancelled
        self._activity = activity
        self._lease = Lease(store, effective.org, target.id)
        self._leased = False
        self._started = time.monotonic()

    def take(self, work: Callable[[], None]) -> None:
        """One target's failure, whatever it is, is its own, and is in its report."""
        try:
            with halting_when(self._reason_to_stop):
                while not self._lease.take():
                    self.advance("waiting for another publish to end", 0, 1)
                    pause(_LEASE_POLL_SECONDS)
                self._leased = True
                with self._lease.kept():
                    work()
        except (Stopped, Halted, BadInput, SiteTaken, OutOfReach) as error:
            self.report.stop(str(error))
        except CatalogError as error:
            self.report.stop(Health.failed(error).message)
        except Exception as error:
            self.report.stop(describe_fault(error))
        self.report.seconds = time.monotonic() - self._started
        self.advance("done" if self.report.ok else "failed", 1, 1)

    def refresh(self) -> None:
        """The wait for the lease can be long, and what was true before it may have been revoked."""
        self.effective = self._loader.load()
        (self.target,) = self.effective.select([self.target.id])
        self.report.revision = self.effective.revision
        if self.effective.refusal:
            raise Stopped(self.effective.refusal)
        if self.target.role is None:
            raise Stopped(NO_ROLE)

    def ledger(self) -> Ledger:
        if self.target.unset:
            raise BadInput(self.target.unset)
        return ledger_of(self.store, self.target.destination, self.target.provider)

    @contextmanager
    def connected(self, ledger: Ledger) -> Iterator[tuple[Client, Reconciler, Books]]:
        limits, report = self.target.provider.limits, self.report
        self.advance("connecting", 0, 1)
        with self.target.connect() as client:
            health = client.check()
            if not health.ok:
                raise Stopped(health.message)
            # Only now, so that a mistyped address does not cost the bindings of the right one.
            if before := ledger.claim():
                where = f"{before.address} (namespace {before.namespace})"
                report.warn(report.catalog, f"it has moved; what is at {where} stays there")
            books = Books(ledger)
            connections = self.target.catalog.connections
            reconciler = Reconciler(client, limits, connections, books, report, self.advance)
            try:
                yield client, reconciler, books
            finally:
                if self._lease.held:
                    books.save()

    def record_health(self, unmatched: int | None = None) -> None:
        """Being cancelled, or switched off meanwhile, says nothing about the catalog."""
        if self._cancelled.is_set() or self.effective.refusal:
            return
        record_attempt(
            self.store,
            self.effective,
            self.target.id,
            self._activity,
            error=self.report.first_cause(),
            unmatched=unmatched,
        )

    def _reason_to_stop(self) -> str | None:
        deadline, own = self.effective.settings.export.deadline_seconds, f"the {self._activity}"
        if self._cancelled.is_set():
            return f"{own} was cancelled"
        if time.monotonic() - self._started > deadline:
            doing = own if self._leased else "the wait for another publish"
            return f"{doing} passed `metadata_export.deadline_seconds` ({deadline:g} s)"
        if self._leased and not self._lease.held:
            return f"{own} lost its lease on this catalog, and stopped writing"
        return None
