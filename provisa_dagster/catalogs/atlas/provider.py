"""The `atlas` provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.atlas import classifications, kinds, mapping, terms
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.atlas.settings import AtlasSettings
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot

LIMITS = Limits(BatchLimit(items=50), {kinds.TABLE: BatchLimit(items=20, bytes=200_000)})


class AtlasProvider:
    title: ClassVar[str] = "Apache Atlas"
    catalog_settings: ClassVar[type[CatalogSettings]] = AtlasSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings

    def __init__(self, destination: Destination[AtlasSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        self._owner = Owner(destination.org, Names(destination.namespace), destination.target.adopt)
        self.address = self._settings.endpoint
        self.limits = LIMITS

    def items(self, snapshot: Snapshot) -> Iterator[Item | Skipped]:
        yield from classifications.items(snapshot)
        yield from mapping.items(snapshot, self._owner.names)
        yield from terms.items(snapshot, self._owner.names)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.atlas.api import Api
        from provisa_dagster.catalogs.atlas.client import atlas_client

        with self._settings.open_http(self.address, self._settings.sign_in()) as http:
            yield atlas_client(Api(http), self._owner)
