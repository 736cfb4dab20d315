"""One publisher at a time per org and catalog, across processes and machines."""

import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, and_, delete, or_, update

from provisa_dagster.store.schema import leases
from provisa_dagster.store.store import Store, StoreUnavailable, insert_into, now

LEASE_VARIABLE = "PROVISA_DAGSTER_LEASE_SECONDS"
_RENEWALS_PER_TERM = 6
# The holder stops this far into its term, so that its last requests end before a successor's begin.
_TRUSTED_SHARE = 0.75


def lease_seconds() -> float:
    return float(os.environ.get(LEASE_VARIABLE) or 30)


class Lease:
    def __init__(self, store: Store, org: str, catalog: str) -> None:
        self._store = store
        self._target = {"org": org, "catalog": catalog}
        self._holder = uuid.uuid4().hex
        self._seconds = lease_seconds()
        self._trusted_until = 0.0
        self._mine = and_(
            leases.c.org == org, leases.c.catalog == catalog, leases.c.holder == self._holder
        )

    @property
    def held(self) -> bool:
        return time.monotonic() < self._trusted_until

    def take(self) -> bool:
        """Take it if it is free or has lapsed."""
        asked_at = time.monotonic()
        return self._trust(self._store.run(self._take), asked_at)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew a taken lease in the background, and give it back at the end."""
        ended = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=(ended,), daemon=True)
        renewer.start()
        try:
            yield
        finally:
            ended.set()
            renewer.join()
            self._trusted_until = 0.0
            with suppress(StoreUnavailable):  # then it lapses by itself
                self._store.run(
                    lambda connection: connection.execute(delete(leases).where(self._mine))
                )

    def _renew_until(self, ended: threading.Event) -> None:
        while not ended.wait(self._seconds / _RENEWALS_PER_TERM):
            asked_at = time.monotonic()
            with suppress(StoreUnavailable):
                if not self._trust(self._store.run(self._renew), asked_at):
                    return

    def _trust(self, granted: bool, asked_at: float) -> bool:
        self._trusted_until = asked_at + self._seconds * _TRUSTED_SHARE if granted else 0.0
        return granted

    def _take(self, connection: Connection) -> bool:
        moment = now(connection)
        term = {"holder": self._holder, "expires_at": moment + self._seconds}
        statement = (
            insert_into(connection, leases)
            .values(**self._target, **term)
            .on_conflict_do_update(
                index_elements=list(self._target),
                set_=term,
                where=or_(leases.c.expires_at < moment, leases.c.holder == self._holder),
            )
        )
        return connection.execute(statement).rowcount == 1

    def _renew(self, connection: Connection) -> bool:
        expires_at = now(connection) + self._seconds
        statement = update(leases).where(self._mine).values(expires_at=expires_at)
        return connection.execute(statement).rowcount == 1
