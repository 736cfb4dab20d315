"""The `openmetadata` provider."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.attach import AttachingTarget
from provisa_dagster.catalogs.openmetadata import mapping
from provisa_dagster.catalogs.openmetadata.assertion_items import assertion_items
from provisa_dagster.catalogs.openmetadata.marks import Owner
from provisa_dagster.catalogs.openmetadata.names import TABLE, Naming
from provisa_dagster.catalogs.openmetadata.settings import OpenMetadataSettings
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot


class OpenMetadataProvider:
    title: ClassVar[str] = "OpenMetadata"
    catalog_settings: ClassVar[type[CatalogSettings]] = OpenMetadataSettings
    target_settings: ClassVar[type[TargetSettings]] = AttachingTarget
    reads_back: ClassVar[bool] = True
    classifies: ClassVar[bool] = True
    takes_results: ClassVar[bool] = True

    def __init__(self, destination: Destination[OpenMetadataSettings, AttachingTarget]) -> None:
        self._settings = destination.catalog
        self._naming = Naming(destination.namespace, destination.target.attach)
        self._owner = Owner(destination.org, destination.namespace, destination.target.adopt)
        self.address = self._settings.endpoint
        self.limits = Limits(by_kind={TABLE: BatchLimit(25, 2_000_000)})

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._naming)

    def assertion_items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return assertion_items(snapshot, self._naming)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.openmetadata.api import Api, is_passing
        from provisa_dagster.catalogs.openmetadata.client import OpenMetadataClient

        settings, base_url = self._settings, f"{self.address}/api/v1"
        with settings.open_http(base_url, settings.sign_in(), is_passing=is_passing) as http:
            yield OpenMetadataClient(Api(http), self._owner, self._naming)
