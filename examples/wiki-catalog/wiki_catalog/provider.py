"""Publishes each table as a wiki page. The README describes the wiki's API."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import quote

from provisa_dagster.catalogs.http_settings import TokenSettings
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Health, Item, Limits, Outcome
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.transport.failures import CatalogError

if TYPE_CHECKING:
    from provisa_dagster.catalogs.protocol import Provider
    from provisa_dagster.transport.http import Http  # planning should not pay for httpx

KIND = "table"


class WikiProvider:
    title: ClassVar[str] = "Wiki"
    catalog_settings: ClassVar[type[CatalogSettings]] = TokenSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    limits = Limits()

    def __init__(self, destination: Destination[TokenSettings, TargetSettings]) -> None:
        self._destination = destination
        self.address = f"{destination.catalog.endpoint}/api/spaces/{destination.namespace}"

    def items(self, snapshot: Snapshot) -> Iterator[Item]:
        for table in snapshot.tables:
            body = _our_fields(table, snapshot.org)
            yield Item(table.name, KIND, body, table.name, _mentioned(table.name, body))

    @contextmanager
    def connect(self) -> Iterator["WikiClient"]:
        catalog, target = self._destination.catalog, self._destination.target
        with catalog.open_http(self.address, catalog.sign_in()) as http:
            yield WikiClient(http, self._destination.org, target.adopt)


@dataclass(frozen=True)
class WikiClient:
    http: "Http"
    org: str
    adopt: bool

    def check(self) -> Health:
        try:
            self.http.json("GET", "/pages", params={"limit": 1})
        except CatalogError as error:
            return Health.failed(error)
        return Health()

    def owned(self) -> Iterator[Binding]:
        after: str | None = ""
        while after is not None:
            listing = self.http.json("GET", "/pages", params={"after": after})
            for page in listing["pages"]:
                if page["managed_by"] == _mark(self.org):
                    name = page["title"]
                    yield Binding(name, KIND, name, mentions=_mentioned(name, page))
            after = listing["next"]

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        for item in items:
            page = self._read(item.key)
            if page and not self._may_write(page):
                yield Outcome.not_ours(item.key)
                continue
            fields = _merged(item.body, page or {})
            if not page or any(page[name] != value for name, value in fields.items()):
                # Only our fields are sent, so the stewards' labels and owners stay.
                self.http.request("PATCH", _path(item.key), json=fields)
            yield Outcome(item.key)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        for binding in bindings:
            page = self._read(binding.key)
            if page and page["managed_by"] != _mark(self.org):
                yield Outcome.not_ours(binding.key)
                continue
            if page:
                # This wiki keeps no trash or history, so `withheld` leaves nothing more to empty.
                self.http.request("DELETE", _path(binding.key), accept=[404])
            yield Outcome(binding.key)

    def _read(self, title: str) -> Body | None:
        page: Body | None = self.http.json("GET", _path(title), accept=[404])
        return page

    def _may_write(self, page: Body) -> bool:
        mark: str | None = page["managed_by"]
        return self.adopt if mark is None else mark == _mark(self.org)


def _our_fields(table: Table, org: str) -> Body:
    columns = [
        {"name": column.name, "type": column.data_type, "synced": column.description}
        for column in table.columns
    ]
    return {"managed_by": _mark(org), "synced": table.description, "columns": columns}


def _merged(ours: Body, page: Body) -> Body:
    live = {column["name"]: column for column in page.get("columns", [])}
    columns = [_described(column, live.get(column["name"], {})) for column in ours["columns"]]
    return _described(ours, page) | {"columns": columns}


def _described(ours: Body, live: Body) -> Body:
    """The model's text wins. Without one, a steward's stays and what we last wrote is cleared."""
    theirs = live.get("description") if live.get("description") != live.get("synced") else None
    return ours | {"description": ours["synced"] or theirs}


def _mentioned(table: str, page: Body) -> frozenset[str]:
    return mentions.table_with_columns(table, (column["name"] for column in page["columns"]))


def _mark(org: str) -> str:
    return f"provisa-dagster:{org}"


def _path(title: str) -> str:
    return f"/pages/{quote(title, safe='')}"


if TYPE_CHECKING:
    _checked_by_mypy: type[Provider] = WikiProvider
