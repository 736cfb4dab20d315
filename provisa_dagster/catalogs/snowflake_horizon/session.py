"""A connection to Snowflake that reaches nothing else, with its failures sorted."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from typing import Any

from cryptography.hazmat.primitives import serialization
from snowflake.connector import DictCursor, SnowflakeConnection, errors

from provisa_dagster.catalogs.snowflake_horizon.quoting import like
from provisa_dagster.catalogs.snowflake_horizon.settings import SnowflakeSettings
from provisa_dagster.catalogs.warehouse.engine_url import EngineUrl
from provisa_dagster.transport.failures import CatalogError, Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import checkpoint, pause
from provisa_dagster.transport.retry import backoff

Row = dict[str, Any]

_ABSENT = frozenset({2003, 2043})
_CANCELLED = frozenset({604, 630})
_HTTP_ERRORS = 290_000
_SIGN_IN_ERRORS = range(390_000, 400_000)


class Absent(Refused):
    """It does not exist, or the role may not see it: Snowflake does not say which."""


class Session:
    """Thread-safe."""

    def __init__(self, connection: SnowflakeConnection) -> None:
        self._connection = connection
        self.database: str | None = connection.database

    def run(self, statement: str) -> list[Row]:
        checkpoint()
        with _sorting_failures(), self._connection.cursor(DictCursor) as cursor:
            cursor.execute(statement)  # with no parameters, so that `%` stays as it is
            return [{name.lower(): value for name, value in row.items()} for row in cursor]

    def listed(self, statement: str) -> list[Row]:
        """No rows, if what it looks into is not there."""
        try:
            return self.run(statement)
        except Absent:
            return []

    def find(self, things: str, name: str, within: str = "") -> Row | None:
        rows = self.listed(f"SHOW {things} {like(name)} {within}".rstrip())
        found = (row for row in rows if row["name"] == name and row.get("kind") != "INBOUND")
        return next(found, None)

    def comments(self, kind: str, name: str) -> dict[str, str]:
        """By column, in their order."""
        rows = self.run(f"SHOW COLUMNS IN {kind} {name}")
        return {row["column_name"]: row["comment"] or "" for row in rows}


@contextmanager
def open_session(url: EngineUrl, settings: SnowflakeSettings) -> Iterator[Session]:
    # Each sign-in would otherwise probe the metadata services of three clouds.
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
    with _sorting_failures():
        connection = SnowflakeConnection(**connection_arguments(url, settings))
    try:
        yield Session(connection)
    finally:
        connection.close(retry=False)


def connection_arguments(url: EngineUrl, settings: SnowflakeSettings) -> dict[str, Any]:
    def waits() -> Iterator[int]:
        """The connector sleeps whole seconds and cannot be halted, so the waiting is done here."""
        yield 0
        for attempt in range(settings.retries):
            pause(backoff(attempt))
            yield 0
        raise Unavailable(f"no answer that can be used: {sys.exception()}")

    seconds = math.ceil(settings.timeout_seconds)
    return {
        **_place(url),
        **_sign_in(url, settings),
        "database": url.path[0] if url.path else None,
        "warehouse": url.options.get("warehouse"),
        "role": url.options.get("role"),
        "application": "provisa_dagster",
        "login_timeout": seconds,
        "socket_timeout": seconds,
        "network_timeout": seconds * (settings.retries + 1),
        "backoff_policy": waits,
        "platform_detection_timeout_seconds": 0.0,
        "disable_ocsp_checks": True,
        "log_imported_packages_in_telemetry": False,
        "session_parameters": {"CLIENT_TELEMETRY_ENABLED": False},
    }


def _place(url: EngineUrl) -> dict[str, Any]:
    if url.port is None and not url.host.endswith(".snowflakecomputing.com"):
        return {"account": url.host}
    try:
        loopback = ip_address(url.host).is_loopback
    except ValueError:
        loopback = False
    return {
        "account": url.options.get("account") or url.host.partition(".")[0],
        "host": url.host,
        "port": url.port or 443,
        "protocol": "http" if loopback else "https",
    }


def _sign_in(url: EngineUrl, settings: SnowflakeSettings) -> dict[str, Any]:
    if not url.user or not (url.password or settings.private_key):
        raise Unauthorized(
            "`federation_engine_url` needs a user, and a password unless the catalog has "
            "`private_key`"
        )
    if settings.private_key is None:
        return {"user": url.user, "password": url.password}
    passphrase = settings.private_key_passphrase and settings.private_key_passphrase.reveal()
    try:
        key = serialization.load_pem_private_key(
            settings.private_key.reveal().encode(), passphrase.encode() if passphrase else None
        )
    except (ValueError, TypeError):
        raise Unauthorized(
            "`private_key` is not a PEM private key, or `private_key_passphrase` does not fit it"
        ) from None
    der = key.private_bytes(
        serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"user": url.user, "authenticator": "SNOWFLAKE_JWT", "private_key": der}


@contextmanager
def _sorting_failures() -> Iterator[None]:
    try:
        yield
    except errors.Error as error:
        raise _sorted(error) from None
    except OSError as error:
        raise Unavailable(str(error)) from None


def _sorted(error: errors.Error) -> CatalogError:
    message = " ".join((error.raw_msg or str(error)).split())
    code = error.errno or 0
    status = code - _HTTP_ERRORS if isinstance(error, errors.HttpError) else None
    if status == 401 or code in _SIGN_IN_ERRORS or error.sqlstate == "28000":
        return Unauthorized(message)
    if code in _ABSENT:
        return Absent(message)
    if status == 413 or (isinstance(error, errors.ProgrammingError) and code not in _CANCELLED):
        return Refused(message)
    return Unavailable(message)
