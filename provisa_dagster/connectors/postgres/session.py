"""A read-only connection to PostgreSQL that uses no credential but the one in its settings."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from math import ceil
from typing import Any

import psycopg2
from psycopg2.extensions import connection
from sqlglot import exp

from provisa_dagster.connectors import database_url
from provisa_dagster.connectors.found import FoundTable
from provisa_dagster.connectors.postgres.settings import PostgresSettings
from provisa_dagster.problems import BadInput
from provisa_dagster.transport.addresses import admitted_address
from provisa_dagster.transport.failures import CatalogError, Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import interruptible

_NO_FILE = f"{os.devnull}/none"
# Left unset, libpq would try ~/.pgpass, the user's client certificate and Kerberos.
_NOTHING_AMBIENT = {
    "passfile": _NO_FILE,
    "sslcert": _NO_FILE,
    "gssencmode": "disable",
    "require_auth": "!gss,!sspi",
    "options": "",
}
_URL_OPTIONS = ("sslmode", "channel_binding", "target_session_attrs")
_REFUSED_SIGN_IN = ("password", "pg_hba.conf", "role ", "permission denied")
_TIMED_OUT, _NOT_PERMITTED, _READ_ONLY = "57014", "42501", "25006"


class PostgresSession:
    def __init__(self, opened: connection, seconds: float) -> None:
        self._connection, self._seconds = opened, seconds

    def table(self, table: FoundTable) -> exp.Table:
        return exp.table_(table.relation.name, table.relation.schema, quoted=True)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.transaction():
            return self.run(sql)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Its queries see one state of the database. It is always rolled back."""
        try:
            self.run(
                f"SET LOCAL statement_timeout = {ceil(self._seconds * 1000)};"
                "SET LOCAL standard_conforming_strings = on; SET LOCAL TimeZone = 'UTC'"
            )
            yield
        finally:
            with suppress(psycopg2.Error):
                self._connection.rollback()

    def run(self, sql: str, values: dict[str, object] | None = None) -> list[tuple[Any, ...]]:
        return interruptible(lambda: self._fetch(sql, values), self._cancel)

    def _cancel(self) -> None:
        with suppress(psycopg2.Error):
            self._connection.cancel()

    def _fetch(self, sql: str, values: dict[str, object] | None) -> list[tuple[Any, ...]]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(sql, values)
                return cursor.fetchall() if cursor.description else []
        except psycopg2.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: psycopg2.Error) -> CatalogError:
        if self._connection.closed:
            return Unavailable("the connection to the database was lost")
        if error.pgcode == _TIMED_OUT:
            return Refused(f"it took over {self._seconds:g} seconds; raise `timeout_seconds`")
        # An error that arises while rows are read can quote one.
        if error.diag.statement_position or error.pgcode in (_NOT_PERMITTED, _READ_ONLY):
            return Refused(error.diag.message_primary or "")
        return Refused(f"the database answered {type(error).__name__} ({error.pgcode})")


@contextmanager
def connected(settings: PostgresSettings) -> Iterator[PostgresSession]:
    try:
        opened = psycopg2.connect(**_parameters(settings))
    except psycopg2.Error as error:
        said = str(error).strip().partition("\n")[0]
        kind = Unauthorized if any(words in said for words in _REFUSED_SIGN_IN) else Unavailable
        raise kind(said) from None
    with closing(opened):
        opened.set_session(isolation_level="REPEATABLE READ", readonly=True)
        yield PostgresSession(opened, settings.timeout_seconds)


def _parameters(settings: PostgresSettings) -> dict[str, Any]:
    url = database_url.parse(
        settings.url.reveal(), ("postgresql", "postgres"), "postgresql://user@host:5432/database"
    )
    if url.options.keys() - _URL_OPTIONS:
        raise BadInput(f"the URL takes only these options: {', '.join(_URL_OPTIONS)}")
    verified = settings.ca_bundle or url.options.get("sslmode", "").startswith("verify")
    trust = {"sslmode": "verify-full", "sslrootcert": str(settings.ca_bundle or "system")}
    return {
        **_NOTHING_AMBIENT,
        **(trust if verified else {"sslmode": "prefer"}),
        **url.options,
        "host": url.host,
        "hostaddr": admitted_address(url.host) or "",
        "port": url.port or 5432,
        "dbname": url.database,
        "user": url.user,
        "password": settings.password.reveal() if settings.password else url.password,
        "connect_timeout": ceil(settings.timeout_seconds),
        "client_encoding": "UTF8",
        "application_name": "provisa-dagster",
    }
