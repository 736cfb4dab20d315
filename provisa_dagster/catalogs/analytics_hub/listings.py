"""A published product's listing, and the exchange that holds it."""

import threading
from collections.abc import Iterator

from provisa_dagster.catalogs.analytics_hub.api import Api
from provisa_dagster.catalogs.analytics_hub.home import Home
from provisa_dagster.catalogs.analytics_hub.names import named_by
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.warehouse.descriptions import unmarked
from provisa_dagster.transport.failures import CatalogError, Refused

_PUBLIC = "DISCOVERY_TYPE_PUBLIC"


class Listings:
    def __init__(self, api: Api, home: Home, *, allow_public: bool) -> None:
        self._api = api
        self._home = home
        self._allow_public = allow_public
        self._path = f"{home.exchanges}/{home.exchange}"
        self._exchange: Body | None = None
        self._opening = threading.Lock()

    def write(self, item: Item, last: Binding) -> Outcome:
        path, fields = self._named(item.key), item.body["fields"]
        dataset = self._home.dataset(named_by(item.key)[1])
        self._open_exchange()
        body = {**fields, "bigqueryDataset": {"dataset": dataset.path}}
        live = self._api.find(path) or self._api.create(
            f"{self._path}/listings", path, body, listingId=dataset.id
        )
        if not self._product_of(live) and (_mark(live) or not self._home.adopt):
            return Outcome.not_ours(item.key)
        # It comes back with the project's number, so only the dataset's id can be compared.
        if not live.get("bigqueryDataset", {}).get("dataset", "").endswith(f"/{dataset.id}"):
            why = f"the listing {dataset.id} shares something else, which cannot be changed"
            return Outcome(item.key, Status.REFUSED, f"{why}; delete it, then publish again")
        before = (last.body or {}).get("fields", {})
        stated = {name: text for name, text in fields.items() if text or before.get(name)}
        if changed := {name: text for name, text in stated.items() if live.get(name, "") != text}:
            self._api.patch(path, changed, updateMask=",".join(changed))
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        path = self._named(binding.key)
        if (live := self._api.find(path)) is None:
            return Outcome(binding.key)
        if not self._product_of(live):
            return Outcome(binding.key, Status.NOT_OURS)
        self._api.delete(path)
        why = "its listing is deleted; subscribers may have to subscribe again if it returns"
        return Outcome(binding.key, message=why)

    def ours(self) -> Iterator[tuple[str, str]]:
        """The id of each, and its product's."""
        for listing in self._api.pages(f"{self._path}/listings", "listings"):
            if product := self._product_of(listing):
                yield listing["name"].rpartition("/")[2], product

    def warnings(self) -> tuple[str, ...]:
        """Trouble here never stops a publish, which must still be able to narrow its views."""
        try:
            self._refuse_if_public(self._api.find(self._path) or {})
        except CatalogError as error:
            return (f"no product can be listed in {self._path}: {error}",)
        return ()

    def _open_exchange(self) -> None:
        """One that we create is private. It is never changed or deleted: it holds the grants."""
        name = self._home.exchange
        with self._opening:
            self._exchange = exchange = (
                self._exchange
                or self._api.find(self._path)
                or self._api.create(
                    self._home.exchanges,
                    self._path,
                    {"displayName": name[:63]},
                    dataExchangeId=name,
                )
            )
        self._refuse_if_public(exchange)

    def _refuse_if_public(self, exchange: Body) -> None:
        if exchange.get("discoveryType") == _PUBLIC and not self._allow_public:
            raise Refused(
                f"the exchange {self._home.exchange} is public, and so is every listing in it; "
                "choose another `exchange`, or set `allow_public_exchange: true` on the target"
            )

    def _product_of(self, listing: Body) -> str | None:
        mark = _mark(listing)
        return mark.get("product") if self._home.signature.items() <= mark.items() else None

    def _named(self, key: str) -> str:
        exchange, listing = named_by(key)
        return f"{self._home.exchanges}/{exchange}/listings/{listing}"


def _mark(listing: Body) -> dict[str, str]:
    return unmarked(listing.get("documentation"))[1]
