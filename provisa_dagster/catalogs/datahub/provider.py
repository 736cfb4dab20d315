"""The `datahub` provider."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.attach import AttachingTarget
from provisa_dagster.catalogs.datahub import assertions, mapping
from provisa_dagster.catalogs.datahub.marks import Owner
from provisa_dagster.catalogs.datahub.settings import DataHubSettings
from provisa_dagster.catalogs.datahub.urns import Urns
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot


class DataHubProvider:
    title: ClassVar[str] = "DataHub"
    catalog_settings: ClassVar[type[CatalogSettings]] = DataHubSettings
    target_settings: ClassVar[type[TargetSettings]] = AttachingTarget
    reads_back: ClassVar[bool] = True
    classifies: ClassVar[bool] = True
    takes_results: ClassVar[bool] = True

    def __init__(self, destination: Destination[DataHubSettings, AttachingTarget]) -> None:
        self._settings = settings = destination.catalog
        self._target = target = destination.target
        self._owner = Owner(destination.org, destination.namespace)
        self._urns = Urns(destination.namespace, settings.env, settings.platforms, target.attach)
        self.address = settings.endpoint
        # Escaping can triple a body, and the server takes 16 MB.
        self.limits = Limits(BatchLimit(items=100, bytes=3_000_000))

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._urns)

    def assertion_items(self, snapshot: Snapshot) -> Iterable[Item]:
        return assertions.items(snapshot, self._urns)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.datahub.api import HEADERS, Api
        from provisa_dagster.catalogs.datahub.client import DataHubClient

        settings, target = self._settings, self._target
        with settings.open_http(self.address, settings.sign_in(), headers=HEADERS) as http:
            yield DataHubClient(Api(http), self._owner, self._urns, adopts=target.adopt)
