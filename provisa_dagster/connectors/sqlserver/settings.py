"""The settings of a `sqlserver` connection."""

from typing import Literal

from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.credential import Credential


class SqlServerSettings(ConnectorSettings):
    url: Credential
    """As in sqlserver://user@host:1433/database."""
    password: Credential | None = None
    """In place of one in the URL, so that it needs no escaping."""
    auth_mode: Literal["sql", "entra"] = "sql"
    """With `entra`, the user is a service principal's client id and the password its secret."""
    schemas: tuple[str, ...] = ()
    """Read only these."""
