"""What others say of our tables and columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.atlan import kinds, tags
from provisa_dagster.catalogs.atlan.api import AtlanApi
from provisa_dagster.catalogs.atlan.descriptions import prose_in
from provisa_dagster.catalogs.atlan.marks import Owner, memo_of
from provisa_dagster.catalogs.atlan.names import Names
from provisa_dagster.catalogs.atlas.merge import is_live, linked
from provisa_dagster.catalogs.atlas.ownership import is_our_entry
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.snapshot.types import Table
from provisa_dagster.transport.failures import Refused


@dataclass(frozen=True)
class Reader:
    api: AtlanApi
    owner: Owner

    def read(self, tables: Sequence[Table]) -> Iterator[Readout | Unread]:
        names = Names(self.owner.namespace)
        found = self._live(kinds.TABLE, (names.table(t) for t in tables if t.kind == "table"))
        found |= self._live(kinds.VIEW, (names.table(t) for t in tables if t.kind != "table"))
        ours = {name: live for name, live in found.items() if self.owner.owns(live)}
        readable = (table for table in tables if names.table(table) in ours)
        ours |= self._live(
            kinds.COLUMN, (names.column(t, c.name) for t in readable for c in t.columns)
        )
        said = self._said(ours)
        for table in tables:
            if (name := names.table(table)) in said:
                columns = {each.name: names.column(table, each.name) for each in table.columns}
                held = {column: said[key] for column, key in columns.items() if key in said}
                yield Readout(table.name, said[name], held)
            else:
                yield (Unread.not_ours if name in found else Unread.not_there)(table.name)

    def _live(self, kind: str, names: Iterable[str]) -> dict[str, Body]:
        found = self.api.named(kinds.TYPES[kind], names)
        return {name: live for name, live in found.items() if is_live(live)}

    def _said(self, assets: Mapping[str, Body]) -> dict[str, Described]:
        tag_names = {
            id_: name
            for name, id_ in self.api.tag_ids().items()
            if not name.startswith(tags.PREFIX)
        }
        terms = self.api.read(guid for live in assets.values() for guid in _their_terms(live))
        addresses = self._addresses(
            {user for live in assets.values() for user in _their_users(live)}
        )

        def said(live: Body) -> Described:
            held = live["attributes"]
            users = (addresses.get(user, user) for user in _their_users(live))
            return Described.of(
                prose_in(held.get("userDescription")) or prose_in(held.get("description")),
                owners=(*users, *(held.get("ownerGroups") or ())),
                tags=(
                    tag_names.get(each["typeName"]) for each in live.get("classifications") or ()
                ),
                terms=(
                    self._term_name(terms[guid]) for guid in _their_terms(live) if guid in terms
                ),
            )

        return {name: said(live) for name, live in assets.items()}

    def _term_name(self, term: Body) -> str:
        name = term["attributes"]["name"]
        if self.owner.owns(term):
            return str(memo_of(term).get("about", {}).get("asset", name))
        glossaries = (each.get("displayText") for each in linked(term, "anchor"))
        return ".".join(filter(None, (*glossaries, name)))

    def _addresses(self, users: set[str]) -> dict[str, str]:
        try:
            return self.api.addresses(sorted(users))
        except Refused:  # without the right to list users, an owner is known by name
            return {}


def _their_users(live: Body) -> set[str]:
    return set(live["attributes"].get("ownerUsers") or ()) - set(memo_of(live).get("owners", ()))


def _their_terms(live: Body) -> list[str]:
    return [end["guid"] for end in linked(live, kinds.MEANINGS) if not is_our_entry(end)]
