"""How far each running publish has come, for whoever watches from another process."""

import time
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, delete, select

from provisa_dagster.store.leases import lease_seconds
from provisa_dagster.store.schema import progress, pulses
from provisa_dagster.store.store import Store, StoreUnavailable, now, upsert

_WRITE_EVERY_SECONDS = 0.5


class ProgressNotes:
    """One run's. A step is noted as it begins, and its count now and then."""

    def __init__(self, store: Store, org: str, run_id: str) -> None:
        self._store = store
        self._run = {"org": org, "run_id": run_id}
        self._last: dict[str, tuple[str, float]] = {}

    def note(self, catalog: str, doing: str, done: int, total: int) -> None:
        step, noted_at = self._last.get(catalog, ("", 0.0))
        if doing == step and time.monotonic() - noted_at < _WRITE_EVERY_SECONDS:
            return
        self._last[catalog] = (doing, time.monotonic())
        row = {**self._run, "catalog": catalog, "doing": doing, "done": done, "total": total}
        with suppress(StoreUnavailable):
            self._store.run(lambda connection: upsert(connection, progress, [row]))

    def end(self) -> None:
        """Forget this run's notes, and any that a killed run left."""

        def forget(connection: Connection) -> None:
            over = progress.c.run_id.not_in(_beating(connection))
            connection.execute(
                delete(progress).where(over | (progress.c.run_id == self._run["run_id"]))
            )

        with suppress(StoreUnavailable):
            self._store.run(forget)


def read_progress(store: Store, org: str) -> list[dict[str, Any]]:
    def read(connection: Connection) -> list[dict[str, Any]]:
        live = select(progress).where(
            progress.c.org == org, progress.c.run_id.in_(_beating(connection))
        )
        return [row._asdict() for row in connection.execute(live.order_by(progress.c.catalog))]

    return store.run(read)


def _beating(connection: Connection) -> Any:
    return select(pulses.c.name).where(pulses.c.at > now(connection) - lease_seconds())
