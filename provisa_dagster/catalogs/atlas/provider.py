"""The `atlas` provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.atlas import classifications, kinds, mapping, terms
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.atlas.settings import AtlasSettings, data_map_root
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot

LIMITS = Limits(BatchLimit(items=50), {kinds.TABLE: BatchLimit(items=20, bytes=200_000)})


class AtlasProvider:
    title: ClassVar[str] = "Apache Atlas"
    catalog_settings: ClassVar[type[CatalogSettings]] = AtlasSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    reads_back: ClassVar[bool] = True

    def __init__(self, destination: Destination[AtlasSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        self._owner = Owner(destination.org, Names(destination.namespace), destination.target.adopt)
        self._is_purview = self._settings.auth_mode == "entra"
        endpoint = self._settings.endpoint
        self.address = data_map_root(endpoint) if self._is_purview else endpoint
        self.limits = LIMITS

    def items(self, snapshot: Snapshot) -> Iterator[Item | Skipped]:
        yield from classifications.items(snapshot)
        yield from mapping.items(snapshot, self._owner.names)
        relations = terms.DATA_MAP_RELATIONS if self._is_purview else terms.RELATIONS
        yield from terms.items(snapshot, self._owner.names, relations)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.atlas.api import Api
        from provisa_dagster.catalogs.atlas.client import atlas_client

        if self._is_purview:
            from provisa_dagster.catalogs.atlas.data_map import data_map_client

            with data_map_client(self._settings, self._owner) as client:
                yield client
            return
        with self._settings.open_http(self.address, self._settings.sign_in()) as http:
            yield atlas_client(Api(http), self._owner)
