"""The `dbt` connector."""

from typing import ClassVar

from provisa_dagster.catalogs.protocol import Health
from provisa_dagster.connectors.dbt import places
from provisa_dagster.connectors.dbt.artifacts import Catalog, Manifest, RunResults
from provisa_dagster.connectors.dbt.project import Project
from provisa_dagster.connectors.dbt.settings import DbtSettings
from provisa_dagster.connectors.found import Extraction
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.failures import CatalogError


class DbtConnector:
    title: ClassVar[str] = "dbt artifacts"
    settings_type: ClassVar[type[ConnectorSettings]] = DbtSettings
    source_type = "postgresql"
    """Only for a manifest that names no adapter."""

    def __init__(self, settings: DbtSettings) -> None:
        self._settings = settings

    def check(self) -> Health:
        try:
            with places.opened(self._settings) as read:
                written = Manifest.read(read).generated_at
        except CatalogError as error:
            return Health.failed(error, "artifact store")
        return Health(message=f"the manifest was written on {written:%Y-%m-%d at %H:%M} UTC")

    def extract(self) -> Extraction:
        with places.opened(self._settings) as read:
            manifest = Manifest.read(read)
            catalog, results = Catalog.read_if_there(read), RunResults.read_if_there(read)
        return Project(manifest, catalog, results).extraction()
