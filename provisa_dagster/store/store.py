"""The connection to the store. Each kind of record has its own module beside this one."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeVar

from pydantic_core import from_json, to_json
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    NullPool,
    Table,
    create_engine,
    make_url,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, OperationalError

from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.store import location
from provisa_dagster.store.migrate import migrate

_T = TypeVar("_T")
# Long enough to ride out a restart of the database.
_RETRY_WAITS = (0.2, 0.5, 1, 2, 4)
# Alembic keeps the migration in progress in module globals.
_migrating = threading.Lock()


class StoreUnavailable(OutOfReach):
    """The store's database could not be reached or used."""


class Store:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @classmethod
    def open(cls, url: str | None = None, *, keep_file_open: bool = True) -> Self:
        """Open the store at `url`, or where the environment says; create or migrate it."""
        store = cls(
            _engine_for(url or location.postgres_url() or _default_sqlite(), keep_file_open)
        )
        if store._engine.dialect.name == "sqlite":
            store.run(lambda connection: connection.exec_driver_sql("PRAGMA journal_mode=WAL"))
        with _migrating:
            store.run(migrate)
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    def run(self, work: Callable[[Connection], _T]) -> _T:
        """Run `work` in one transaction, and again if the connection fails."""
        waits = iter(_RETRY_WAITS)
        while True:
            try:
                with self._engine.begin() as connection:
                    return work(connection)
            except IntegrityError:
                raise
            except DBAPIError as error:
                passing = isinstance(error, OperationalError) or error.connection_invalidated
                wait = next(waits, None) if passing else None
                if wait is None:
                    raise self._unavailable(error) from None
                time.sleep(wait)

    def scalar(self, statement: Executable) -> Any:
        """The first value of the first row, or None."""
        return self.run(lambda connection: connection.scalar(statement))

    def _unavailable(self, error: DBAPIError) -> StoreUnavailable:
        where = self._engine.url.set(query={}).render_as_string(hide_password=True)
        cause = str(error.orig).strip().partition("\n")[0]
        return StoreUnavailable(f"cannot use the store at {where}: {cause}")


def now(connection: Connection) -> float:
    """Seconds since the epoch by the database's clock, the one that all machines share."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(connection.execute(text("SELECT extract(epoch FROM now())")).scalar_one())


def insert_into(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can say what to do on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row replaces, whole, any that has its primary key."""
    if rows:
        insert = insert_into(connection, table)
        values = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
        keys = list(table.primary_key)
        connection.execute(insert.on_conflict_do_update(index_elements=keys, set_=values), rows)


def _default_sqlite() -> URL:
    file = location.sqlite_file()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"cannot create the state folder {file.parent}: {error.strerror}. "
            f"Set {location.HOME_VARIABLE} to a folder that you can write"
        ) from None
    return URL.create("sqlite", database=str(file))


def _engine_for(written: str | URL, keep_file_open: bool) -> Engine:
    try:
        url = make_url(location.with_driver(written) if isinstance(written, str) else written)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("sqlite", "postgresql"):
        raise BadInput(
            f"{location.DATABASE_VARIABLE} must look like postgresql://user:password@host/database"
        )
    on_sqlite = url.get_backend_name() == "sqlite"
    pooling = {"poolclass": NullPool} if on_sqlite and not keep_file_open else {"max_overflow": -1}
    return create_engine(
        url,
        connect_args={"timeout": 30} if on_sqlite else {"connect_timeout": 10},
        pool_pre_ping=not on_sqlite,
        hide_parameters=True,
        json_serializer=lambda value: to_json(value).decode(),
        json_deserializer=from_json,
        **pooling,
    )
