"""Signs of life: the daemon's, and each run's. A run's last one also marks the run as ours."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, delete, select

from provisa_dagster.store.leases import lease_seconds
from provisa_dagster.store.schema import pulses
from provisa_dagster.store.store import Store, StoreUnavailable, now, upsert

DAEMON = "daemon"
_BEATS_PER_LEASE = 6


def beat(store: Store, name: str) -> None:
    def write(connection: Connection) -> None:
        upsert(connection, pulses, [{"name": name, "at": now(connection)}])

    store.run(write)


@contextmanager
def beating(store: Store, name: str) -> Iterator[None]:
    ended = threading.Event()

    def keep_beating() -> None:
        while not ended.wait(lease_seconds() / _BEATS_PER_LEASE):
            with suppress(StoreUnavailable):
                beat(store, name)

    beat(store, name)
    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def silences(store: Store, names: Collection[str]) -> dict[str, float]:
    """Seconds since the last beat, for those that ever had one."""

    def read(connection: Connection) -> dict[str, float]:
        rows = connection.execute(select(pulses).where(pulses.c.name.in_(names))).all()
        moment = now(connection)
        return {row.name: moment - row.at for row in rows}

    return store.run(read)


def silent_for(store: Store, seconds: float, limit: int) -> list[str]:
    def read(connection: Connection) -> list[str]:
        old = select(pulses.c.name).where(pulses.c.at < now(connection) - seconds)
        return list(connection.scalars(old.order_by(pulses.c.at).limit(limit)))

    return store.run(read)


def forget_pulse(store: Store, name: str) -> None:
    store.run(lambda connection: connection.execute(delete(pulses).where(pulses.c.name == name)))
