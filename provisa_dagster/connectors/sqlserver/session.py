"""An encrypted connection through Microsoft's driver."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from math import ceil
from typing import Any

from provisa_dagster.connectors import database_url, drivers
from provisa_dagster.connectors.sqlserver.settings import SqlServerSettings
from provisa_dagster.problems import BadInput
from provisa_dagster.transport.addresses import admitted_address
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import checkpoint

Query = Callable[[str], list[Any]]
_FABRIC = (".fabric.microsoft.com", ".pbidedicated.windows.net")
_TRUST = "TrustServerCertificate"


@contextmanager
def connected(settings: SqlServerSettings) -> Iterator[Query]:
    text, seconds = _connection_string(settings), ceil(settings.timeout_seconds)
    drivers.require("mssql_python", "sqlserver")
    driver = import_module("mssql_python")
    try:
        connection = driver.connect(text, autocommit=True, timeout=seconds)
    except (driver.Error, RuntimeError) as error:
        raise (Unauthorized if "Login failed" in str(error) else Unavailable)(str(error)) from None

    def query(sql: str) -> list[Any]:
        checkpoint()
        try:
            with closing(connection.cursor()) as cursor:
                return [tuple(row) for row in cursor.execute(sql).fetchall()]
        except driver.ProgrammingError as error:
            raise Refused(str(error)) from None
        except driver.Error as error:
            raise Unavailable(str(error)) from None

    with closing(connection):
        connection.timeout = seconds
        yield query


def _connection_string(settings: SqlServerSettings) -> str:
    url = database_url.parse(
        settings.url.reveal(), ("sqlserver", "mssql"), "sqlserver://user@host:1433/database"
    )
    if url.options.keys() - {_TRUST}:
        raise BadInput(f"the URL takes only the option {_TRUST}")
    if url.host.endswith(_FABRIC) and settings.auth_mode != "entra":
        raise BadInput("Fabric has no SQL logins; set `auth_mode: entra`")
    if not (password := settings.password.reveal() if settings.password else url.password):
        raise BadInput("there is no password; set `password`, or put it into the URL")
    admitted_address(url.host)
    values = {
        "Server": f"tcp:{url.host},{url.port or 1433}",
        "Database": url.database,
        "UID": url.user,
        "PWD": password,
        "Encrypt": "yes",
        **url.options,
    }
    if settings.auth_mode == "entra":
        values["Authentication"] = "ActiveDirectoryServicePrincipal"
    return ";".join(f"{key}={{{value.replace('}', '}}')}}}" for key, value in values.items())
