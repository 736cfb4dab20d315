"""The `collibra` provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.collibra import business_mapping, data_mapping, items
from provisa_dagster.catalogs.collibra.marks import Owner
from provisa_dagster.catalogs.collibra.settings import CollibraSettings
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot


class CollibraProvider:
    title: ClassVar[str] = "Collibra"
    catalog_settings: ClassVar[type[CatalogSettings]] = CollibraSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    reads_back: ClassVar[bool] = True

    def __init__(self, destination: Destination[CollibraSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        self._owner = Owner(destination.org, destination.namespace, destination.target.adopt)
        self.address = self._settings.endpoint
        self.limits = Limits(BatchLimit(items=5000))  # half of what Collibra advises for one job

    def items(self, snapshot: Snapshot) -> Iterator[Item | Skipped]:
        yield items.community(self._owner.community)
        yield from business_mapping.domain_items(snapshot)
        yield from data_mapping.data_items(snapshot)
        yield from business_mapping.glossary_items(snapshot)
        if self._settings.data_products:
            yield from business_mapping.product_items(snapshot)
        else:
            for product in snapshot.products:
                yield Skipped(product.id, "not published, since `data_products` is off")

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.collibra.api import open_api
        from provisa_dagster.catalogs.collibra.client import CollibraClient

        with open_api(self._settings) as api:
            yield CollibraClient(api, self._owner, self._settings)
