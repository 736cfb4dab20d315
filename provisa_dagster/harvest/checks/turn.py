"""A connection has one job at a time, and that job stops when the connection is deleted."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.store.leases import Lease
from provisa_dagster.store.store import Store
from provisa_dagster.transport.halt import halting_when, pause

DELETED = "its connection was deleted"
LOST = "it lost its turn on the connection"
_LOOK_EVERY_SECONDS = 1.0
_ASK_EVERY_SECONDS = 0.5


class Turn:
    def __init__(self, store: Store, loader: OrgLoader, connection: str) -> None:
        self._loader, self._connection = loader, connection
        self._lease = Lease(store, loader.load().org, f"connection/{connection}")
        self._look_at = 0.0
        self._is_deleted = False

    @contextmanager
    def taken(self, on_wait: Callable[[str], object] = lambda _: None) -> Iterator[None]:
        """Within it, each `checkpoint` raises `Halted` once the job must stop."""
        with halting_when(lambda: DELETED if self._deleted() else None):
            if not self._lease.take():
                on_wait(f"Waiting for another job on the connection '{self._connection}' to end.")
                while not self._lease.take():
                    pause(_ASK_EVERY_SECONDS)
        with self._lease.kept(), halting_when(self._reason_to_stop):
            yield

    def look_again(self) -> None:
        """Makes the next `checkpoint` read the settings, however lately they were read."""
        self._look_at = 0.0

    def _reason_to_stop(self) -> str | None:
        if self._deleted():
            return DELETED
        return None if self._lease.held else LOST

    def _deleted(self) -> bool:
        if not self._is_deleted and time.monotonic() >= self._look_at:
            with suppress(BadInput, OutOfReach):  # settings that cannot be read delete nothing
                self._is_deleted = self._connection not in self._loader.load().settings.connections
            self._look_at = time.monotonic() + _LOOK_EVERY_SECONDS
        return self._is_deleted
