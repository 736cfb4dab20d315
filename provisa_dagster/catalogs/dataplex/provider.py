"""The `dataplex` provider."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.dataplex import mapping
from provisa_dagster.catalogs.dataplex.marks import Marks
from provisa_dagster.catalogs.dataplex.names import Names
from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.catalogs.dataplex.settings import DataplexSettings
from provisa_dagster.catalogs.protocol import Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.catalogs.warehouse.engine_url import UNSET, locate
from provisa_dagster.snapshot.types import Snapshot


class DataplexProvider:
    title: ClassVar[str] = "Google Dataplex"
    catalog_settings: ClassVar[type[CatalogSettings]] = DataplexSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    reads_back: ClassVar[bool] = True

    def __init__(self, destination: Destination[DataplexSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        self._marks = Marks(Names(destination.org, destination.namespace), destination.target.adopt)
        on_bigquery = destination.engine.kind == "bigquery"
        project = locate(destination.engine, "bigquery").host if on_bigquery else UNSET
        self._objects = Objects(on_bigquery, None if UNSET in project else project)
        self.address = f"{self._settings.endpoint}/v1/{self._settings.parent}"
        self.limits = Limits()  # the API has no batches

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._settings.id, self._objects, self._marks)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for httpx.
        from provisa_dagster.catalogs.dataplex.api import Api
        from provisa_dagster.catalogs.dataplex.client import DataplexClient

        settings = self._settings
        with (
            settings.signed_in() as sign_in,
            settings.open_http(settings.endpoint, sign_in) as http,
        ):
            yield DataplexClient(Api(http, settings), self._objects, self._marks)
