"""Reads a catalog: objects through the REST API, tags and keys through its information schema."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import quote

from databricks.sdk.service.catalog import CatalogsAPI, SchemaInfo, SchemasAPI, TableInfo, TablesAPI
from databricks.sdk.service.sharing import ShareInfo, SharesAPI
from databricks.sdk.service.sql import WarehousesAPI

from provisa_dagster.catalogs.protocol import Health, Reach
from provisa_dagster.catalogs.unity_catalog.connection import Carrier
from provisa_dagster.catalogs.unity_catalog.execution import Execution
from provisa_dagster.catalogs.unity_catalog.settings import UnitySettings
from provisa_dagster.catalogs.unity_catalog.sql import Securable, literal, quoted
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.http import Http

_Found = TypeVar("_Found")


class Workspace:
    def __init__(self, http: Http, warehouse: str, catalog: str, settings: UnitySettings) -> None:
        def service(api: Callable[[Any], _Found]) -> _Found:
            return api(Carrier(http))

        self._warehouse, self._catalog = warehouse, catalog
        self._catalogs, self._warehouses = service(CatalogsAPI), service(WarehousesAPI)
        self._schemas, self._tables = service(SchemasAPI), service(TablesAPI)
        self._shares = service(SharesAPI)
        self.run = Execution(http, warehouse, settings).run

    def check(self) -> Health:
        """It runs no statement, so it starts no warehouse."""
        remedy = "check the host and `{}` in `federation_engine_url`".format
        if not _found(self._warehouses.get, self._warehouse):
            absent = f"the workspace has no SQL warehouse {self._warehouse}"
            return Health(Reach.UNREACHABLE, f"{absent}; {remedy('http_path')}")
        if not _found(self._catalogs.get, self._catalog):
            absent = f"the workspace has no catalog {self._catalog}"
            return Health(Reach.UNPREPARED, f"{absent}; create it, or {remedy('catalog')}")
        return Health()

    def schema(self, schema: Securable) -> SchemaInfo | None:
        return _found(self._schemas.get, schema.dotted)

    def table(self, table: Securable) -> TableInfo | None:
        """A table or a view."""
        return _found(self._tables.get, table.dotted)

    def share(self, share: Securable) -> ShareInfo | None:
        return _found(lambda name: self._shares.get(name, include_shared_data=True), share.dotted)

    def schemas(self) -> Iterator[SchemaInfo]:
        return self._schemas.list(self._catalog, max_results=0)

    def tables(self, schema: str, *, columns: bool = False) -> Iterator[TableInfo]:
        """A listing leaves out constraints."""
        return self._tables.list(self._catalog, schema, max_results=0, omit_columns=not columns)

    def shares(self) -> Iterator[ShareInfo]:
        return self._shares.list_shares(max_results=0)

    def select(self, columns: str, relation: str, **equal: str) -> list[list[str]]:
        """Always name a schema: a result over 25 MiB fails."""
        where = " AND ".join(f"{name} = {literal(value)}" for name, value in equal.items())
        source = quoted(self._catalog, "information_schema", relation)
        return self.run(f"SELECT {columns} FROM {source} WHERE {where}")


def _found(get: Callable[[str], _Found], name: str) -> _Found | None:
    try:
        return get(quote(name, safe=""))  # the SDK puts a name into the path as it is
    except Refused as error:
        if error.status == 404:
            return None
        raise
