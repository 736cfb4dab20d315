"""The `delta` connector."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlglot import exp

from provisa_dagster.catalogs.protocol import Health
from provisa_dagster.connectors.delta import lakes
from provisa_dagster.connectors.delta.extraction import extract
from provisa_dagster.connectors.delta.settings import DeltaSettings
from provisa_dagster.connectors.delta.worker import Worker
from provisa_dagster.connectors.found import Extraction, FoundTable
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.failures import CatalogError


class DeltaSession:
    def __init__(self, lake: lakes.Lake, worker: Worker) -> None:
        self.lake, self.worker = lake, worker
        self._names: dict[tuple[str, str], str] = {}

    def table(self, table: FoundTable) -> exp.Table:
        place = (table.relation.database, table.location or "")
        return exp.table_(self._names.setdefault(place, f"delta_{len(self._names)}_"), quoted=True)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        read = {name: self.lake.address(*at) for at, name in self._names.items() if name in sql}
        return self.worker.rows(sql, read)


class DeltaConnector:
    title: ClassVar[str] = "Delta Lake"
    settings_type: ClassVar[type[ConnectorSettings]] = DeltaSettings
    dialect: ClassVar[str] = "postgres"
    """The nearest to that of DataFusion, which runs the queries."""
    source_type = "delta_lake"

    def __init__(self, settings: DeltaSettings) -> None:
        self._settings = settings
        self._prefix = settings.prefix.strip("/")

    def check(self) -> Health:
        """Its message names the containers."""
        try:
            with lakes.opened(self._settings) as lake:
                containers = lake.containers()
                for container in self._settings.containers or containers[:1]:
                    lake.folders(container, self._prefix)
        except CatalogError as error:
            return Health.failed(error, "lake")
        if self._settings.path:
            return Health()
        return Health(message=f"containers: {', '.join(containers) or 'none'}")

    def extract(self) -> Extraction:
        own_name = self._settings.path.name if self._settings.path else ""
        with self.session() as session:
            return extract(session.lake, session.worker, self._prefix, own_name)

    @contextmanager
    def session(self) -> Iterator[DeltaSession]:
        settings = self._settings
        with (
            lakes.opened(settings) as lake,
            Worker(settings.timeout_seconds, settings.ca_bundle) as worker,
        ):
            yield DeltaSession(lake, worker)
