"""One short-lived connection for each read or write."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.sources.location import parse_url, shown
from provisa_dagster.transport.credential import keep_secret, scrub

# SQLAlchemy's default Postgres driver is not the one that Dagster installs.
_DRIVERS = dict.fromkeys(
    ("postgres", "postgresql", "postgresql+psycopg2", "postgresql+psycopg"), "postgresql+psycopg2"
) | dict.fromkeys(("sqlite", "sqlite+pysqlite"), "sqlite")
_FORMS = "postgresql://user:password@host/database or sqlite:///file.db"
_CONNECT_SECONDS = 10
_LOCK_SECONDS = 30


class Database:
    def __init__(self, location: str, org: str | None) -> None:
        self.shown = shown(location)
        self._location = location
        self._org = org

    @contextmanager
    def transaction(self, *, writing: bool = False, create: bool = False) -> Iterator[Connection]:
        url = self._url()
        on_sqlite = url.drivername == "sqlite"
        if on_sqlite and not create and not Path(url.database or "").is_file():
            raise BadInput(
                f"{self.shown}: there is no such file. Check the path, "
                "or create it with `provisa-dagster model import`"
            )
        try:
            with _engine(url).begin() as connection:
                if not on_sqlite:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
                elif writing:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except DBAPIError as error:
            # Only the first line: a later one can quote a row, and with it a rule.
            cause = scrub(str(error.orig)).strip().partition("\n")[0]
            raise OutOfReach(f"cannot use the model database at {self.shown}: {cause}") from None

    def _url(self) -> URL:
        written = parse_url(self._location, self._org)
        if written.scheme not in _DRIVERS:
            raise BadInput(f"{self.shown}: a model's database must be {_FORMS}")
        try:
            url = make_url(f"{_DRIVERS[written.scheme]}://{written.rest}")
        except (ArgumentError, ValueError):
            url = None
        if url is None or (url.drivername == "sqlite" and (url.host or not url.database)):
            raise BadInput(f"{self.shown}: this URL cannot be read. Write it as {_FORMS}")
        for secret in (written.password, *url.normalized_query.get("password", ())):
            keep_secret(secret)
        return url.set(username=written.user or None, password=written.password or None)


@lru_cache(maxsize=64)
def _engine(url: URL) -> Engine:
    """With no pool it holds nothing open; what is kept is its compiled statements."""
    waits = {"timeout": _LOCK_SECONDS}
    if url.drivername != "sqlite":
        waits = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_SECONDS}
    return create_engine(url, poolclass=NullPool, hide_parameters=True, connect_args=waits)
