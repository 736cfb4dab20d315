"""Reads back what stewards and other tools say of our tables."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api, Memo
from provisa_dagster.catalogs.openmetadata.locator import Locator, NotIngested
from provisa_dagster.catalogs.openmetadata.marks import Owner, table_mark
from provisa_dagster.catalogs.openmetadata.owners import MADE_UP, their_owners
from provisa_dagster.catalogs.openmetadata.patches import Labeller
from provisa_dagster.catalogs.openmetadata.rich_text import markdown
from provisa_dagster.catalogs.protocol import Bindings, Body
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.transport.failures import Refused

_MOST_READ_SINGLY = 10
"""For more tables, listing their schemas takes fewer requests."""


class Reading:
    def __init__(self, api: Api, locator: Locator, owner: Owner, naming: names.Naming) -> None:
        self._api = api
        self._locator = locator
        self._owner = owner
        self._naming = naming
        self._emails: Memo[str] = Memo()

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        find = self._locator.find if len(tables) > _MOST_READ_SINGLY else self._locator.present
        terms = {names.term_name(term.name): term.name for term in snapshot.terms}
        absent = []
        for table in map(snapshot.table_named.__getitem__, tables):
            key = self._naming.table_key(table)
            try:
                live = find(key)
                if live is None or live.get("deleted"):
                    absent.append(Unread.not_there(table.name))
                elif self._owner.may_use(key, live, bound.get(key)):
                    yield self._readout(table, live, terms)
                else:
                    yield Unread.not_ours(table.name)
            except NotIngested as error:
                absent.append(Unread(table.name, str(error), absent=True))
            except Refused as error:
                yield Unread(table.name, str(error))
        if absent:
            self._api.signed_in_as()  # a gateway that has lost its backend says 404 too
        yield from absent

    def _readout(self, table: Table, live: Body, terms: dict[str, str]) -> Readout:
        mark = table_mark(live) if self._owner.owns_table(live) else {}
        labeller = Labeller(self._naming, self._api.account, mark.get("accounts", ()))

        def described(holder: Body, owners: Sequence[Body] = ()) -> Described:
            # A column is as sensitive as anything nested in it.
            labels = [x for each in _with_children(holder) for x in labeller.theirs(each)]
            tags = (each for each in labels if each["source"] != "Glossary")
            linked = (each for each in labeller.theirs(holder) if each["source"] == "Glossary")
            return Described.of(
                markdown(holder.get("description")),
                owners=map(self._owner_name, owners),
                tags=(self._tag_name(each["tagFQN"]) for each in tags),
                terms=(self._term_name(each["tagFQN"], terms) for each in linked),
            )

        held = {column["name"]: column for column in live["columns"]}
        columns = {
            column.name: described(held[found[0]])
            for column in table.columns
            if len(found := matches(names.spell(column.name), held)) == 1
        }
        owners = their_owners(live, mark.get("owners", ()))
        return Readout(table.name, described(live, owners), columns)

    def _tag_name(self, qualified: str) -> str | None:
        path = names.names_in(qualified)
        if path[0] == self._naming.signals:
            return None
        return names.unspell(".".join(path[1:] if path[0] == self._naming.tags else path))

    def _term_name(self, qualified: str, terms: dict[str, str]) -> str:
        path = names.names_in(qualified)
        if path[0] == self._naming.glossary:
            return terms.get(path[-1]) or names.unspell(path[-1])
        return names.unspell(".".join(path))

    def _owner_name(self, owner: Body) -> str:
        email = self._emails.get(owner["id"], lambda: self._email(owner))
        return email if email and not email.endswith(MADE_UP) else str(owner["name"])

    def _email(self, owner: Body) -> str:
        user = self._api.with_id(names.USER, owner["id"]) if owner["type"] == names.USER else None
        return str((user or {}).get("email", ""))


def _with_children(holder: Body) -> Iterator[Body]:
    yield holder
    for child in holder.get("children") or ():
        yield from _with_children(child)
