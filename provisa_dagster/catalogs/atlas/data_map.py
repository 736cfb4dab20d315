"""A client for Purview's Data Map: Atlas's, in Purview's dialect and with its remedies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.client import AtlasClient, atlas_client
from provisa_dagster.catalogs.atlas.data_map_api import DataMapApi
from provisa_dagster.catalogs.atlas.data_map_glossary import AssignmentRefused, DataMapGlossaryApi
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.atlas.settings import DataMapSettings, data_map_root
from provisa_dagster.catalogs.entra.signin import signed_in
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Reach
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused

_TYPES = (kinds.INSTANCE_TYPE, kinds.DATABASE_TYPE, kinds.TABLE_TYPE, kinds.COLUMN_TYPE)
_CURATOR = "give the app the Data Curator role on the collection that it writes to"
_CURATED = (
    "where asset curation is switched on, the Data Map's glossary is read-only: "
    "use the purview provider with `glossary: unified_catalog`"
)


@dataclass(frozen=True)
class DataMapClient:
    atlas: AtlasClient

    def check(self) -> Health:
        try:
            lacking = [t for t in _TYPES if not self.atlas.api.type_definition("entity", t)]
        except CatalogError as error:
            health = Health.failed(error)
            remedy = f"; {_CURATOR}" if error.status == 403 else ""
            return replace(health, message=health.message + remedy)
        if lacking:
            remedy = "an admin must define them as Apache Atlas's 2000-RDBMS model does"
            return Health(Reach.UNPREPARED, f"the Data Map lacks {', '.join(lacking)}; {remedy}")
        return Health()

    def owned(self) -> list[Binding]:
        return self.atlas.owned()

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        if items[0].kind in (kinds.GLOSSARY, kinds.TERM):
            for item in items:
                yield from self._write_to_glossary(item, bound)
            return
        try:
            yield from self.atlas.write(items, bound)
        except Refused as error:
            raise Refused(f"{error}; {_CURATOR}") if error.status == 403 else error from None

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        yield from self.atlas.retire(bindings, withheld=withheld)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return self.atlas.read_back(snapshot, tables, bound)

    def _write_to_glossary(self, item: Item, bound: Bindings) -> Iterator[Outcome]:
        try:
            yield from self.atlas.write([item], bound)
        except AssignmentRefused as error:
            yield Outcome(item.key, message=f"not assigned in the Data Map ({error}); {_CURATED}")
        except Refused as error:
            yield Outcome.failed(item.key, Refused(f"{error}; {_CURATED}"))


@contextmanager
def data_map_client(settings: DataMapSettings, owner: Owner) -> Iterator[DataMapClient]:
    with signed_in(settings, data_map_root(settings.endpoint), settings.entra_scope) as http:
        api = DataMapApi(http, settings.collection_id)
        yield DataMapClient(atlas_client(api, owner, DataMapGlossaryApi))
