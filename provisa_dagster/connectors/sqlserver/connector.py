"""The `sqlserver` connector."""

from typing import ClassVar

from provisa_dagster.catalogs.protocol import Health
from provisa_dagster.connectors.found import Extraction
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.connectors.sqlserver.extraction import extract
from provisa_dagster.connectors.sqlserver.session import connected
from provisa_dagster.connectors.sqlserver.settings import SqlServerSettings
from provisa_dagster.transport.failures import CatalogError


class SqlServerConnector:
    title: ClassVar[str] = "Azure SQL and Fabric"
    settings_type: ClassVar[type[ConnectorSettings]] = SqlServerSettings
    source_type = "sqlserver"

    def __init__(self, settings: SqlServerSettings) -> None:
        self._settings = settings

    def check(self) -> Health:
        try:
            with connected(self._settings) as query:
                query("SELECT 1")
        except CatalogError as error:
            return Health.failed(error, "database")
        return Health()

    def extract(self) -> Extraction:
        with connected(self._settings) as query:
            return extract(query, self._settings.schemas)
