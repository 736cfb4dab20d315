"""The kinds of connection, each imported when it is first used."""

from pkgutil import resolve_name

from provisa_dagster.connectors.protocol import Connector

_CONNECTORS = {
    "postgres": "postgres.connector:PostgresConnector",
    "delta": "delta.connector:DeltaConnector",
    "dbt": "dbt.connector:DbtConnector",
    "databricks": "databricks.connector:DatabricksConnector",
    "sqlserver": "sqlserver.connector:SqlServerConnector",
}
CONNECTOR_NAMES = tuple(_CONNECTORS)


def connector_type(name: str) -> type[Connector]:
    found: type[Connector] = resolve_name(f"provisa_dagster.connectors.{_CONNECTORS[name]}")
    return found
