"""The Unified Catalog's own record of a table, which is what products and terms link to."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.entities import Entities
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Binding, Bindings, Item, Outcome
from provisa_dagster.catalogs.purview.api import ASSETS, PRODUCTS, TERMS, UnifiedApi
from provisa_dagster.catalogs.purview.concept import Concept
from provisa_dagster.catalogs.purview.ids import DATA_ASSET, Ids
from provisa_dagster.transport.failures import Refused, Unavailable

_PER_QUERY = 50


class DataAssets:
    def __init__(self, api: UnifiedApi, entities: Entities, ids: Ids) -> None:
        self._api = api
        self._entities = entities
        self._ids = ids
        self._written: dict[str, str] = {}
        self._removing = threading.Lock()

    def ids(self, tables: Sequence[str]) -> dict[str, str]:
        """By the table's qualified name, of those that are ours and have a data asset."""
        known = {name: self._written[name] for name in tables if name in self._written}
        guids = self._entities.guids(kinds.TABLE_TYPE, [t for t in tables if t not in known])
        found = self._registered(guids.values())
        return known | {name: found[guid] for name, guid in guids.items() if guid in found}

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        tables = [item.body["table"] for item in items]
        guids, found = self._entities.guids(kinds.TABLE_TYPE, tables), self.ids(tables)
        refused: dict[str, Refused] = {}
        for table in (name for name in guids if name not in found):
            try:
                self._api.create(ASSETS, {"source": {"assetId": guids[table]}})
            except Refused as error:
                refused[table] = Refused(f"not registered in the Unified Catalog: {error}")
        found |= self.ids([name for name in guids if name not in found])
        self._written |= found
        for item, table in zip(items, tables, strict=True):
            if table not in found:
                unlisted = Unavailable("the Unified Catalog does not list its data asset yet")
                yield Outcome.failed(item.key, refused.get(table, unlisted))
                continue
            last = bound[item.key].remote_id if item.key in bound else None
            # The table was deleted and made again, so its former data asset leads nowhere.
            warning = self._remove(last, withheld=False) if last and last != found[table] else ""
            yield Outcome(item.key, message=warning, remote_id=found[table])

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        """Its table may have gone already, and then only the binding knows it."""
        ids = {*self.ids([kinds.name_in(binding.key)]).values(), binding.remote_id}
        warnings = [self._remove(each, withheld=withheld) for each in ids if each]
        return Outcome(binding.key, message="".join(set(warnings)))

    def owned(self, tables: Sequence[Binding]) -> Iterator[Binding]:
        found = self.ids([kinds.name_in(each.key) for each in tables])
        for table in tables:
            if (name := kinds.name_in(table.key)) in found:
                yield replace(
                    table,
                    key=kinds.key(DATA_ASSET, name),
                    kind=DATA_ASSET,
                    remote_id=found[name],
                    needs=(table.key,),
                )

    def _registered(self, guids: Iterable[str]) -> dict[str, str]:
        return {
            (each.get("source") or {}).get("assetId", ""): each["id"]
            for group in chunks(list(guids), _PER_QUERY)
            for each in self._api.listed(
                f"{ASSETS}/query", query={"sourceAssetIds": group, "includingOrphans": True}
            )
        }

    def _remove(self, asset: str, *, withheld: bool) -> str:
        with self._removing:  # it edits the products and terms that hold it, as others may
            return self._unlink_and_delete(asset, withheld=withheld)

    def _unlink_and_delete(self, asset: str, *, withheld: bool) -> str:
        """A steward's link keeps it, unless the table's name is withheld."""
        path = f"{ASSETS}/{asset}"
        if self._api.read(path) is None:
            return ""
        is_kept = False
        for collection in (PRODUCTS, TERMS):
            for link in self._api.links(path, collection):
                is_ours = self._ids.is_ours(link["entityId"])
                holder = is_ours and Concept.read(self._api, collection, link["entityId"])
                if holder and (withheld or holder.is_our_link(link)):
                    holder.unlink(ASSETS, [link | {"entityId": asset}])
                elif withheld:
                    self._api.unlink(path, collection, link)
                else:
                    is_kept = True
        if is_kept:
            return "its data asset stays in the Unified Catalog, since a steward has linked to it"
        self._api.delete(path)
        return ""
