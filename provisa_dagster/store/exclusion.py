"""Lets one process at a time do something, among all that share the store."""

from collections.abc import Callable
from typing import TypeVar

from filelock import FileLock
from sqlalchemy import Connection, text

from provisa_dagster.store.location import home
from provisa_dagster.store.store import Store

_T = TypeVar("_T")
_ADVISORY_LOCK = 0x70726F77


def exclusively(store: Store, work: Callable[[], _T]) -> _T:
    def locked(connection: Connection) -> _T:
        if connection.dialect.name == "sqlite":
            with FileLock(home() / "setup.lock"):
                return work()
        connection.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _ADVISORY_LOCK})
        return work()

    return store.run(locked)
