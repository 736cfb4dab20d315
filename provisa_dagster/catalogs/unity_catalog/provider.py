"""The `unity_catalog` provider, and that of its landed-table reconcile."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from provisa_dagster.catalogs.protocol import Client, Item, Limits, Provider, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.catalogs.unity_catalog import landed_mapping, mapping
from provisa_dagster.catalogs.unity_catalog.home import Home
from provisa_dagster.catalogs.unity_catalog.settings import UnitySettings, UnityTarget
from provisa_dagster.catalogs.warehouse.engine_url import UNSET, locate, reveal
from provisa_dagster.catalogs.warehouse.landed import ADDRESS_SUFFIX
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import Unauthorized, Unavailable

if TYPE_CHECKING:
    from provisa_dagster.catalogs.unity_catalog.workspace import Workspace

_WAREHOUSE_PATH = re.compile(r"/?sql/1\.0/(?:warehouses|endpoints)/([\w-]+)/?(?:\?.*)?")
_NEEDS_A_WAREHOUSE = (
    "`federation_engine_url` must name a SQL warehouse, not a cluster: "
    "set its `http_path` to /sql/1.0/warehouses/<id>"
)


class _Engine:
    """Where the engine URL points."""

    def __init__(self, destination: Destination[UnitySettings, UnityTarget]) -> None:
        self._destination = destination
        self._url = url = locate(destination.engine, "databricks")
        path = url.options.get("http_path", UNSET)
        self._warehouse = _WAREHOUSE_PATH.fullmatch(path)
        if not self._warehouse and UNSET not in path:
            raise ValueError(_NEEDS_A_WAREHOUSE)
        catalog = url.options.get("catalog", "main").lower()
        if catalog == "hive_metastore":
            raise ValueError(
                "hive_metastore is not in Unity Catalog; set another `catalog` in "
                "`federation_engine_url`"
            )
        self.home = Home(catalog, destination.org, destination.namespace, destination.target.adopt)
        self.address = replace(url, options={"catalog": catalog}).address("catalog")

    @contextmanager
    def open(self) -> Iterator["Workspace"]:
        url, settings = reveal(self._destination.engine, self._url), self._destination.catalog
        if not self._warehouse:
            raise Unavailable(_NEEDS_A_WAREHOUSE)
        if not (url.password or settings.client_id):
            raise Unauthorized(
                "none is set; put a token into `federation_engine_url`, as in databricks://token:"
                "<token>@<host>, or set `client_id` and `client_secret` on the catalog"
            )
        # Imported here, so that planning does not pay for the SDK.
        from provisa_dagster.catalogs.unity_catalog.connection import connected, origin_of
        from provisa_dagster.catalogs.unity_catalog.workspace import Workspace

        with connected(origin_of(url), url.password, settings) as http:
            yield Workspace(http, self._warehouse[1], self.home.catalog, settings)


class UnityLandedProvider:
    title: ClassVar[str] = "Databricks landed tables"
    catalog_settings: ClassVar[type[CatalogSettings]] = UnitySettings
    target_settings: ClassVar[type[TargetSettings]] = UnityTarget

    def __init__(self, destination: Destination[UnitySettings, UnityTarget]) -> None:
        self._engine = _Engine(destination)
        self.address = self._engine.address + ADDRESS_SUFFIX
        self.limits = Limits()

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return landed_mapping.items(snapshot, self._engine.home)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        with self._engine.open() as workspace:
            from provisa_dagster.catalogs.unity_catalog.landed_client import landed_client

            yield landed_client(workspace, self._engine.home)


class UnityCatalogProvider:
    title: ClassVar[str] = "Databricks Unity Catalog"
    catalog_settings: ClassVar[type[CatalogSettings]] = UnitySettings
    target_settings: ClassVar[type[TargetSettings]] = UnityTarget
    shares_rows: ClassVar[bool] = True
    reads_back: ClassVar[bool] = True
    landed: ClassVar[type[Provider]] = UnityLandedProvider

    def __init__(self, destination: Destination[UnitySettings, UnityTarget]) -> None:
        self._engine = _Engine(destination)
        self._delta_share = destination.target.delta_share
        self.address = self._engine.address
        self.limits = Limits()  # a statement names one object

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._engine.home, delta_share=self._delta_share)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        with self._engine.open() as workspace:
            from provisa_dagster.catalogs.unity_catalog.client import sharing_client

            yield sharing_client(
                workspace, self._engine.home, self.items, delta_share=self._delta_share
            )
