"""The `atlan` provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.atlan import business_mapping, data_mapping, tags
from provisa_dagster.catalogs.atlan.marks import Owner
from provisa_dagster.catalogs.atlan.names import Names
from provisa_dagster.catalogs.atlan.settings import AtlanSettings
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot

_NO_CHECKS = "quality checks are not published, since Atlan documents no way to write them"


class AtlanProvider:
    title: ClassVar[str] = "Atlan (beta)"
    beta: ClassVar[bool] = True
    catalog_settings: ClassVar[type[CatalogSettings]] = AtlanSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    reads_back: ClassVar[bool] = True

    def __init__(self, destination: Destination[AtlanSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        self._names = Names(destination.namespace)
        self._owner = Owner(destination.org, destination.namespace, destination.target.adopt)
        self.address = self._settings.endpoint
        self.limits = Limits(BatchLimit(items=50, bytes=500_000))

    def items(self, snapshot: Snapshot) -> Iterator[Item | Skipped]:
        assets = [
            *business_mapping.items(snapshot, self._names),
            *data_mapping.items(snapshot, self._names),
        ]
        yield from tags.items({name for each in assets for name in each.body["tags"]})
        yield from assets
        yield from (Skipped(table, _NO_CHECKS) for table in snapshot.checks_by_table)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.atlan.api import connected
        from provisa_dagster.catalogs.atlan.client import AtlanClient

        with connected(self._settings) as api:
            yield AtlanClient(api, self._owner, self._settings)
