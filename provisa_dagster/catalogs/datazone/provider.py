"""The `datazone` provider."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import ClassVar

from provisa_dagster.catalogs.datazone import mapping
from provisa_dagster.catalogs.datazone.kinds import ASSET
from provisa_dagster.catalogs.datazone.marks import Owner
from provisa_dagster.catalogs.datazone.settings import DataZoneSettings, DataZoneTarget
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot


class DataZoneProvider:
    title: ClassVar[str] = "Amazon DataZone"
    catalog_settings: ClassVar[type[CatalogSettings]] = DataZoneSettings
    target_settings: ClassVar[type[TargetSettings]] = DataZoneTarget
    reads_back: ClassVar[bool] = True

    def __init__(self, destination: Destination[DataZoneSettings, DataZoneTarget]) -> None:
        self._settings = settings = destination.catalog
        self._project: str | None = destination.target.datazone_project_id  # None with no target
        self._owner = Owner(destination.org, destination.namespace, destination.target.adopt)
        host = settings.endpoint or f"datazone://{settings.aws_region}"
        self.address = f"{host}/v2/domains/{settings.datazone_domain_id}"
        # The API has no batches, but members that are retired together leave in one revision.
        self.limits = Limits(by_kind={ASSET.name: BatchLimit(items=10)})

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._settings.id, self._owner)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        # Imported here, so that planning does not pay for boto3.
        from provisa_dagster.catalogs.datazone.api import Api
        from provisa_dagster.catalogs.datazone.client import DataZoneClient

        with closing(Api(self._settings, self._project)) as api:
            yield DataZoneClient(api, self._owner)
