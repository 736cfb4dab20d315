"""The `openlineage` provider."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.openlineage import mapping, names
from provisa_dagster.catalogs.openlineage.ownership import Owner
from provisa_dagster.catalogs.openlineage.settings import OpenLineageSettings
from provisa_dagster.catalogs.protocol import Client, Item, Limits
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.standards.openlineage_facets import Naming


class OpenLineageProvider:
    title: ClassVar[str] = "OpenLineage (Marquez)"
    catalog_settings: ClassVar[type[CatalogSettings]] = OpenLineageSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    reads_back: ClassVar[bool] = True
    takes_results: ClassVar[bool] = True

    def __init__(self, destination: Destination[OpenLineageSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        naming = Naming(names.checked_namespace(destination.namespace), names.spell)
        self._owner = Owner(destination.org, naming, destination.target.adopt)
        self.address = self._settings.endpoint
        self.limits = Limits()  # one event per request, so one item per batch

    def items(self, snapshot: Snapshot) -> Iterable[Item]:
        return mapping.items(snapshot, self._owner.naming)

    def assertion_items(self, snapshot: Snapshot) -> Iterable[Item]:
        return mapping.assertion_items(snapshot, self._owner.naming)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.openlineage.api import is_passing
        from provisa_dagster.catalogs.openlineage.client import OpenLineageClient

        settings = self._settings
        with settings.open_http(self.address, settings.sign_in(), is_passing=is_passing) as http:
            yield OpenLineageClient(http, self._owner, settings.connections)
