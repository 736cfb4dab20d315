"""Hands each batch to the part that knows its kind."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.api import Api
from provisa_dagster.catalogs.atlas.discovery import Search, owned_entities
from provisa_dagster.catalogs.atlas.entities import Entities
from provisa_dagster.catalogs.atlas.glossary import Glossary
from provisa_dagster.catalogs.atlas.glossary_api import GlossaryApi
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.atlas.reading import Reader
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Reach
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError

_NO_MODEL = "Atlas has no type rdbms_table; load the 2000-RDBMS model into it"
_TYPE_STAYS = "its name stays among {vendor}'s classification types, which all of its users share"


@dataclass(frozen=True)
class AtlasClient:
    api: Api
    owner: Owner
    entities: Entities
    glossary: Glossary
    search: Search
    reader: Reader

    def check(self) -> Health:
        try:
            found = self.api.type_definition("entity", kinds.TABLE_TYPE)
        except CatalogError as error:
            return Health.failed(error)
        return Health() if found else Health(Reach.UNREACHABLE, _NO_MODEL)

    def owned(self) -> list[Binding]:
        entities = owned_entities(self.api, self.search, self.entities, self.owner)
        return [*entities, *self.glossary.owned()]

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterable[Outcome]:
        match items[0].kind:
            case kinds.CLASSIFICATION:
                return map(self._define, items)
            case kinds.GLOSSARY:
                return map(self.glossary.write_glossary, items)
            case kinds.TERM:
                return map(self.glossary.write_term, items)
        return self.entities.write(items)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterable[Outcome]:
        match bindings[0].kind:
            case kinds.CLASSIFICATION:
                stays = _TYPE_STAYS.format(vendor=self.api.vendor)
                return (
                    Outcome(each.key, message=stays if withheld and each.mentions else "")
                    for each in bindings
                )
            case kinds.GLOSSARY:
                return map(self.glossary.retire_glossary, bindings)
            case kinds.TERM:
                return map(self.glossary.retire_term, bindings)
        return self.entities.retire(bindings, withheld=withheld)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return self.reader.read(snapshot, tables)

    def _define(self, item: Item) -> Outcome:
        """A type that exists is left alone, since an administrator may have added to it."""
        live = self.api.type_definition("classification", item.body["name"])
        if live is None:
            self.api.define_classification(item.body)
            return Outcome(item.key)
        held = {each["name"] for each in live.get("attributeDefs") or ()}
        lacking = ", ".join(a["name"] for a in item.body["attributeDefs"] if a["name"] not in held)
        warning = (
            f"{self.api.vendor} drops these values until they are added to this type: {lacking}"
        )
        return Outcome(item.key, message=warning if lacking else "")


def atlas_client(api: Api, owner: Owner, dialect: type[GlossaryApi] = GlossaryApi) -> AtlasClient:
    entities, terms = Entities(api, owner), dialect(api)
    glossary = Glossary(terms, entities, owner)
    return AtlasClient(api, owner, entities, glossary, api.search, Reader(api, terms, owner))
