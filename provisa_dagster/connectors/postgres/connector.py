"""The `postgres` connector."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, ClassVar

from provisa_dagster.catalogs.protocol import Health
from provisa_dagster.connectors.found import Extraction
from provisa_dagster.connectors.postgres.settings import PostgresSettings
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.failures import CatalogError

if TYPE_CHECKING:
    from provisa_dagster.connectors.postgres.session import PostgresSession


class PostgresConnector:
    title: ClassVar[str] = "PostgreSQL"
    settings_type: ClassVar[type[ConnectorSettings]] = PostgresSettings
    dialect: ClassVar[str] = "postgres"
    source_type = "postgresql"

    def __init__(self, settings: PostgresSettings) -> None:
        self._settings = settings

    def check(self) -> Health:
        try:
            with self.session() as session:
                session.rows("SELECT 1")
        except CatalogError as error:
            return Health.failed(error, "database")
        return Health()

    def extract(self) -> Extraction:
        from provisa_dagster.connectors.postgres.extraction import extract

        with self.session() as session:
            return extract(session, self._settings.schemas)

    def session(self) -> AbstractContextManager["PostgresSession"]:
        from provisa_dagster.connectors.postgres.session import connected

        return connected(self._settings)
