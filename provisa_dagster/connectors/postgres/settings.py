"""The settings of a `postgres` connection."""

from provisa_dagster.catalogs.settings import LocalPath
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.credential import Credential


class PostgresSettings(ConnectorSettings):
    url: Credential
    """As in postgresql://user@host:5432/database?sslmode=require."""
    password: Credential | None = None
    """In place of one in the URL, so that it needs no escaping."""
    ca_bundle: LocalPath | None = None
    """A PEM file of the authorities to trust. The server's certificate is then verified."""
    schemas: tuple[str, ...] = ()
    """Read only these."""
