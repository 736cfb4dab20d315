"""The `analytics_hub` provider, and that of its landed-table reconcile."""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from provisa_dagster.catalogs.analytics_hub import landed_mapping, mapping
from provisa_dagster.catalogs.analytics_hub.home import Home
from provisa_dagster.catalogs.analytics_hub.names import identifier
from provisa_dagster.catalogs.analytics_hub.settings import AnalyticsHubSettings, AnalyticsHubTarget
from provisa_dagster.catalogs.protocol import Client, Item, Limits, Provider, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.catalogs.warehouse.engine_url import UNSET, locate, reveal
from provisa_dagster.catalogs.warehouse.landed import ADDRESS_SUFFIX
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import Unavailable

if TYPE_CHECKING:
    from provisa_dagster.catalogs.analytics_hub.api import Google

_Destination = Destination[AnalyticsHubSettings, AnalyticsHubTarget]
_FORM = "write `federation_engine_url` as bigquery://PROJECT?location=LOCATION"


def _home(destination: _Destination) -> Home:
    url, settings = locate(destination.engine, "bigquery"), destination.catalog
    stated = url.options.get("location", "").lower()
    location = settings.gcp_location or stated or "us"
    if not re.fullmatch(r"[a-z][a-z0-9_-]*/[a-z][a-z0-9-]*", f"{url.host}/{location}"):
        raise ValueError(f"{_FORM}, with the project's id and not its number")
    if settings.gcp_project.isdecimal():
        raise ValueError("`gcp_project` must be the project's id, by which BigQuery names datasets")
    if stated not in ("", location, UNSET):
        raise ValueError(
            f"`gcp_location` is {location} and the engine is in {stated}, but a view cannot read "
            "across locations; leave `gcp_location` out"
        )
    return Home(
        engine_project=url.host,
        project=settings.gcp_project or url.host,
        location=location,
        exchange=settings.exchange or identifier(destination.namespace),
        org=destination.org,
        namespace=destination.namespace,
        adopt=destination.target.adopt,
    )


def _address(destination: _Destination, home: Home, project: str) -> str:
    options = {"location": home.location}
    if project != home.engine_project:
        options["datasets_in"] = project
    return replace(locate(destination.engine, "bigquery"), options=options).address(*options)


def _connected(destination: _Destination) -> AbstractContextManager["Google"]:
    if reveal(destination.engine, locate(destination.engine, "bigquery")).host == UNSET:
        raise Unavailable(f"the engine's project is not known; {_FORM}")
    # Imported here, so that planning pays for neither httpx nor google-auth.
    from provisa_dagster.catalogs.analytics_hub.api import connected

    return connected(destination.catalog)


class BigQueryLandedProvider:
    title: ClassVar[str] = "BigQuery landed tables"
    catalog_settings: ClassVar[type[CatalogSettings]] = AnalyticsHubSettings
    target_settings: ClassVar[type[TargetSettings]] = AnalyticsHubTarget

    def __init__(self, destination: _Destination) -> None:
        self._destination = destination
        self._home = home = _home(destination)
        self.address = _address(destination, home, home.engine_project) + ADDRESS_SUFFIX
        self.limits = Limits()

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return landed_mapping.items(snapshot, self._home)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        from provisa_dagster.catalogs.analytics_hub.landed_client import landed_client

        with _connected(self._destination) as google:
            yield landed_client(google.bigquery, self._home)


class AnalyticsHubProvider:
    title: ClassVar[str] = "BigQuery Analytics Hub"
    catalog_settings: ClassVar[type[CatalogSettings]] = AnalyticsHubSettings
    target_settings: ClassVar[type[TargetSettings]] = AnalyticsHubTarget
    shares_rows: ClassVar[bool] = True
    reads_back: ClassVar[bool] = True
    landed: ClassVar[type[Provider]] = BigQueryLandedProvider

    def __init__(self, destination: _Destination) -> None:
        self._destination = destination
        self._home = home = _home(destination)
        self.address = _address(destination, home, home.project)
        self.limits = Limits()  # neither API has batches

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._home)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        from provisa_dagster.catalogs.analytics_hub.client import sharing_client

        allow_public = self._destination.target.allow_public_exchange
        with _connected(self._destination) as google:
            yield sharing_client(google, self._home, self.items, allow_public=allow_public)
