"""The `databricks` connector."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, ClassVar

from provisa_dagster.catalogs.protocol import Health, Reach
from provisa_dagster.connectors.databricks.settings import DatabricksSettings
from provisa_dagster.connectors.found import Extraction
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.failures import CatalogError

if TYPE_CHECKING:
    from provisa_dagster.transport.http import Http


class DatabricksConnector:
    title: ClassVar[str] = "Databricks Unity Catalog"
    settings_type: ClassVar[type[ConnectorSettings]] = DatabricksSettings
    source_type = "databricks"

    def __init__(self, settings: DatabricksSettings) -> None:
        self._settings = settings

    def check(self) -> Health:
        """It runs no statement, so it starts no warehouse."""
        warehouse = self._settings.warehouse_id
        try:
            with self._connected() as http:
                found = http.json("GET", f"/api/2.0/sql/warehouses/{warehouse}", accept=(404,))
        except CatalogError as error:
            return Health.failed(error, "workspace")
        if found is None:
            remedy = "check `endpoint` and `warehouse_id`"
            return Health(Reach.UNREACHABLE, f"there is no SQL warehouse {warehouse}; {remedy}")
        return Health()

    def extract(self) -> Extraction:
        from provisa_dagster.connectors.databricks.sweep import Sweep  # it imports the SDK

        with self._connected() as http:
            return Sweep(http, self._settings).extraction()

    @contextmanager
    def _connected(self) -> Iterator["Http"]:
        from provisa_dagster.catalogs.unity_catalog.connection import connected

        token = self._settings.token.reveal() if self._settings.token else None
        with connected(self._settings.endpoint, token, self._settings) as http:
            yield http
