"""What others say of our tables and columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from urllib.parse import unquote

from provisa_dagster.catalogs.atlas import classifications, kinds
from provisa_dagster.catalogs.atlas.api import Api
from provisa_dagster.catalogs.atlas.descriptions import stewards_words
from provisa_dagster.catalogs.atlas.glossary_api import GlossaryApi
from provisa_dagster.catalogs.atlas.merge import is_live, linked, name_of
from provisa_dagster.catalogs.atlas.owners import stewards_owners
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.snapshot.types import Snapshot

Contacts = Callable[[Body], Iterable[str]]
"""The owners that Purview keeps apart from an entity's attributes."""


class Reader:
    def __init__(self, api: Api, glossary: GlossaryApi, owner: Owner) -> None:
        self._api = api
        self._glossary = glossary
        self._owner = owner
        self._term = cache(self._term_name)

    def read(
        self, snapshot: Snapshot, tables: Sequence[str], contacts: Contacts = lambda _: ()
    ) -> Iterator[Readout | Unread]:
        names = self._owner.names
        asked = {
            names.table(table): table for table in map(snapshot.table_named.__getitem__, tables)
        }
        found, held = self._api.named(kinds.TABLE_TYPE, asked, contents=True)
        parts = {name_of(each): each for each in held.values() if is_live(each)}
        for name, table in asked.items():
            if name not in found:
                yield Unread.not_there(table.name)
            elif not self._owner.owns(found[name]):
                yield Unread.not_ours(table.name)
            else:
                columns = {
                    column.name: self._said(live, contacts)
                    for column in table.columns
                    if (live := parts.get(names.column(table, column.name)))
                }
                yield Readout(table.name, self._said(found[name], contacts), columns)

    def _said(self, live: Body, contacts: Contacts) -> Described:
        types = (each["typeName"] for each in live.get("classifications") or ())
        tags = [name for name in types if not classifications.is_ours(name)]
        links = linked(live, "meanings")
        return Described.of(
            stewards_words(live) or live["attributes"].get("description"),
            owners=(*stewards_owners(live), *contacts(live)),
            tags=(*tags, *(live.get("labels") or ())),
            terms=(self._term(e["guid"]) for e in links if not self._glossary.is_our_assignment(e)),
        )

    def _term_name(self, guid: str) -> str | None:
        if (term := self._glossary.term(guid)) is None:
            return None
        made_as, _, glossary = term["qualifiedName"].partition("@")
        is_ours = glossary == self._owner.names.glossary
        return unquote(made_as) if is_ours else f"{glossary}.{term['name']}"
