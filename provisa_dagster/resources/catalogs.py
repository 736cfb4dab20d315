"""The resource through which assets reach an org's catalogs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Self

import dagster as dg
from pydantic import PrivateAttr

from provisa_dagster.health.attempts import record_unloadable
from provisa_dagster.model.collector import collect_rarely
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.backlog import Owed
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.run import Publication, silently
from provisa_dagster.publish.turn import Progress
from provisa_dagster.store.progress import ProgressNotes
from provisa_dagster.store.pulses import beating
from provisa_dagster.store.reports import save_report
from provisa_dagster.store.store import Store


@dataclass(frozen=True)
class OrgDirectory:
    """How a run finds its org: from the orgs file, or as a command has already loaded it."""

    loader: Callable[[str], OrgLoader]
    progress: Progress = silently


class CatalogProviders(dg.ConfigurableResource["CatalogProviders"]):
    """Builds each target's provider from the org's settings as they are when the run starts.

    Settings and credentials are no part of its config, so Dagster never stores or shows them.
    """

    directory: dg.ResourceDependency[OrgDirectory]
    _store: Store = PrivateAttr()
    _publications: dict[str, Publication] = PrivateAttr()
    _owed: dict[str, Owed] = PrivateAttr()
    _notes: dict[str, ProgressNotes] = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        collect_rarely()
        self._publications, self._owed, self._notes = {}, {}, {}
        run_id = context.run.run_id if context.run else "no run"
        with _as_failure(), Store.open() as self._store, beating(self._store, run_id):
            yield self

    def publication(self, org: str) -> Publication:
        if org not in self._publications:
            with _as_failure():
                self._publications[org] = self._load(org)
        return self._publications[org]

    def publish(
        self, org: str, targets: Sequence[Target], options: Options, run_id: str
    ) -> Iterator[TargetReport]:
        """Yields each target's report as it ends, once the store has it."""
        notes = self._notes[org] = ProgressNotes(self._store, org, run_id)
        try:
            for report in self.publication(org).publish(targets, options):
                with _as_failure():
                    save_report(self._store, org, run_id, report.document())
                    self._owed[org].settle(report, options, run_id)
                yield report
        finally:
            notes.end()

    def _advance(self, org: str, catalog: str, doing: str, done: int, total: int) -> None:
        self.directory.progress(catalog, doing, done, total)
        self._notes[org].note(catalog, doing, done, total)

    def _load(self, org: str) -> Publication:
        owed = self._owed[org] = Owed(self._store, org)
        try:
            return self._publication_of(self.directory.loader(org), org)
        except BadInput as error:
            owed.refuse(str(error))
            raise

    def _publication_of(self, loader: OrgLoader, org: str) -> Publication:
        try:
            return Publication(loader, self._store, partial(self._advance, org))
        except (BadInput, OutOfReach):
            record_unloadable(self._store, loader.org, org)
            raise


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except (BadInput, OutOfReach) as error:
        raise dg.Failure(str(error), allow_retries=False) from None
