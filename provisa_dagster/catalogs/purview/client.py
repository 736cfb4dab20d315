"""Hands each batch to the Data Map or to the Unified Catalog."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.data_map import DataMapClient, data_map_client
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.entra.signin import signed_in
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Skipped
from provisa_dagster.catalogs.purview.api import UnifiedApi
from provisa_dagster.catalogs.purview.data_assets import DataAssets
from provisa_dagster.catalogs.purview.directory import Directory
from provisa_dagster.catalogs.purview.ids import DATA_ASSET, PRODUCT, TERM, Ids
from provisa_dagster.catalogs.purview.products import Products
from provisa_dagster.catalogs.purview.settings import PurviewSettings
from provisa_dagster.catalogs.purview.terms import Terms
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused, Unavailable


@dataclass(frozen=True)
class PurviewClient:
    data_map: DataMapClient
    directory: Directory
    assets: DataAssets
    concepts: dict[str, Products | Terms]

    def check(self) -> Health:
        """The Data Map alone decides, so that a table can be withheld while the rest is down."""
        health = self.data_map.check()
        return Health(warnings=tuple(self._troubles())) if health.ok else health

    def survey(self, items: Sequence[Item]) -> Iterator[Skipped]:
        for item in (each for each in items if each.kind in self.concepts):
            try:
                home = self.concepts[item.kind].home(item)
                yield from (Skipped(item.asset, each) for each in home.unresolved)
            except (Refused, Unavailable) as error:
                yield Skipped(item.asset, str(error), mendable=True)

    def owned(self) -> list[Binding]:
        self.directory.domains()
        entities = self.data_map.owned()
        assets = self.assets.owned([each for each in entities if each.kind == kinds.TABLE])
        return [*entities, *assets, *(b for each in self.concepts.values() for b in each.owned())]

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterable[Outcome]:
        kind = items[0].kind
        if kind == DATA_ASSET:
            self.directory.domains()
            return self.assets.write(items, bound)
        if kind in self.concepts:
            return map(self.concepts[kind].write, items)
        return self.data_map.write(items, bound)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterable[Outcome]:
        kind = bindings[0].kind
        if kind not in (DATA_ASSET, *self.concepts):
            return self.data_map.retire(bindings, withheld=withheld)
        self.directory.domains()
        if kind == DATA_ASSET:
            return (self.assets.retire(each, withheld=withheld) for each in bindings)
        return map(self.concepts[kind].retire, bindings)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return self.data_map.atlas.reader.read(snapshot, tables, self.directory.owners_of)

    def _troubles(self) -> Iterator[str]:
        for probe in (self.directory.domains, self.directory.probe_graph):
            try:
                probe()
            except CatalogError as error:
                yield str(error)


@contextmanager
def purview_client(settings: PurviewSettings, owner: Owner, ids: Ids) -> Iterator[PurviewClient]:
    with (
        data_map_client(settings, owner) as data_map,
        signed_in(settings, settings.unified_catalog, settings.entra_scope) as catalog,
        signed_in(
            settings, settings.graph_endpoint, f"{settings.graph_endpoint}/.default"
        ) as graph,
    ):
        api = UnifiedApi(catalog)
        directory = Directory(api, graph)
        assets = DataAssets(api, data_map.atlas.entities, ids)
        concepts: dict[str, Products | Terms] = {
            PRODUCT: Products(api, directory, assets, owner.names, ids),
            TERM: Terms(api, directory, assets, ids),
        }
        yield PurviewClient(data_map, directory, assets, concepts)
