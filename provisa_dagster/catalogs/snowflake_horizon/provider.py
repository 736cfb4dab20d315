"""The `snowflake_horizon` provider, and that of its landed-table reconcile."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from provisa_dagster.catalogs.protocol import Client, Item, Limits, Provider, Skipped
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.catalogs.snowflake_horizon import landed_mapping, mapping
from provisa_dagster.catalogs.snowflake_horizon.home import Home
from provisa_dagster.catalogs.snowflake_horizon.quoting import as_stored
from provisa_dagster.catalogs.snowflake_horizon.settings import SnowflakeSettings, SnowflakeTarget
from provisa_dagster.catalogs.warehouse.engine_url import locate, reveal
from provisa_dagster.catalogs.warehouse.landed import ADDRESS_SUFFIX
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import Unavailable

if TYPE_CHECKING:
    from provisa_dagster.catalogs.snowflake_horizon.session import Session

_REDIRECTING_OPTIONS = ("host", "protocol", "private_key_file", "token_file_path")
_SESSION_DATABASE = "<the session's database>"


class _Account:
    """Where the engine URL points."""

    def __init__(self, destination: Destination[SnowflakeSettings, SnowflakeTarget]) -> None:
        self._destination = destination
        self._url = url = locate(destination.engine, "snowflake")
        for option in _REDIRECTING_OPTIONS:
            if option in url.options:
                raise ValueError(f"`federation_engine_url` cannot set `{option}`; remove it")
        database = as_stored(url.path[0]) if url.path else _SESSION_DATABASE
        self.home = Home(database, destination.org, destination.namespace, destination.target.adopt)
        self.address = url.address(segments=1)

    @contextmanager
    def open(self) -> Iterator[tuple["Session", Home]]:
        from provisa_dagster.catalogs.snowflake_horizon.session import open_session

        url = reveal(self._destination.engine, self._url)
        with open_session(url, self._destination.catalog) as session:
            if not (session.database or url.path):
                raise Unavailable("the user has no default database; add one to the engine's URL")
            yield session, replace(self.home, database=session.database or self.home.database)


class SnowflakeLandedProvider:
    title: ClassVar[str] = "Snowflake landed tables"
    catalog_settings: ClassVar[type[CatalogSettings]] = SnowflakeSettings
    target_settings: ClassVar[type[TargetSettings]] = SnowflakeTarget

    def __init__(self, destination: Destination[SnowflakeSettings, SnowflakeTarget]) -> None:
        self._account = _Account(destination)
        self._replica_schema = destination.catalog.replica_schema
        self.address = self._account.address + ADDRESS_SUFFIX
        self.limits = Limits()

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return landed_mapping.items(snapshot, self._account.home, self._replica_schema)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        from provisa_dagster.catalogs.snowflake_horizon.landed_client import landed_client

        with self._account.open() as (session, home):
            yield landed_client(session, home, self._replica_schema)


class SnowflakeHorizonProvider:
    title: ClassVar[str] = "Snowflake Horizon"
    catalog_settings: ClassVar[type[CatalogSettings]] = SnowflakeSettings
    target_settings: ClassVar[type[TargetSettings]] = SnowflakeTarget
    shares_rows: ClassVar[bool] = True
    reads_back: ClassVar[bool] = True
    landed: ClassVar[type[Provider]] = SnowflakeLandedProvider

    def __init__(self, destination: Destination[SnowflakeSettings, SnowflakeTarget]) -> None:
        self._account = _Account(destination)
        self._listing = destination.target.listing
        self.address = self._account.address
        self.limits = Limits()  # a statement names one object, so threads do all the batching

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        return mapping.items(snapshot, self._account.home, self._listing) if self._listing else ()

    @contextmanager
    def connect(self) -> Iterator[Client]:
        from provisa_dagster.catalogs.snowflake_horizon.client import sharing_client

        with self._account.open() as (session, home):
            yield sharing_client(session, home, self.items)
