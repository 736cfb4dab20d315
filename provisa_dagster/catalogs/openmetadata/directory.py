"""Finds the live entity that a key stands for, and the user behind an address."""

import threading

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api, Memo
from provisa_dagster.catalogs.openmetadata.marks import Owner
from provisa_dagster.catalogs.openmetadata.names import USER
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused

_TERM_KINDS = (names.TERM, names.TERM_GROUP)
_GROUP_NAMES = {group.casefold() for group in names.GROUPS.values()}


class Directory:
    def __init__(self, api: Api, owner: Owner, naming: names.Naming) -> None:
        self._api = api
        self._owner = owner
        self._naming = naming
        self._entities: Memo[Body | None] = Memo()
        self._lists: Memo[dict[str, Body]] = Memo()
        self._creating_user = threading.Lock()

    def find(self, key: str) -> Body | None:
        """As first read, or last written, in this publish."""
        kind = names.kind_in(key)
        if kind in _TERM_KINDS:
            return self.terms().get(key)
        return self._entities.get(key, lambda: self._api.named(kind, names.fqn_in(key)))

    def read(self, key: str) -> Body | None:
        """As it is now."""
        kind = names.kind_in(key)
        if kind not in _TERM_KINDS:
            return self._api.named(kind, names.fqn_in(key))
        known = self.find(key)
        return known and self._api.with_id(kind, known["id"])

    def ours(self, key: str) -> Body | None:
        """What others may refer to."""
        live = self.find(key)
        return live if live and not live.get("deleted") and self._owner.marked(live) else None

    def remember(self, key: str, entity: Body) -> None:
        if names.kind_in(key) not in _TERM_KINDS:
            self._entities.known[key] = entity
            return
        before = self.terms().get(key)
        if before and before["fullyQualifiedName"] != entity["fullyQualifiedName"]:
            self.terms(afresh=True)  # all beneath it have moved too
        self.terms()[key] = entity

    def terms(self, *, afresh: bool = False) -> dict[str, Body]:
        """By key, since a term's FQN changes with its parent."""
        return self._lists.get(names.TERM, self._list_terms, lambda _: afresh)

    def user(self, address: str) -> Body:
        """Created only when absent, since a PUT resets a user's roles and teams."""
        users = self._lists.get(USER, self._list_users)
        with self._creating_user:
            if address not in users:
                name = names.spell(address.partition("@")[0])  # as a first sign-in would name it
                if self._api.named(USER, name):
                    name = names.spell(address)
                if self._api.named(USER, name):
                    raise Refused("its name is taken by a user with another address")
                users[address] = self._api.create(USER, {"name": name, "email": address})
        if users[address].get("deleted"):
            raise Refused("that user was deleted")
        return users[address]

    def _list_users(self) -> dict[str, Body]:
        listed = self._api.listed(USER, include="all", limit="1000")
        return {user.get("email", "").lower(): user for user in listed}

    def _list_terms(self) -> dict[str, Body]:
        glossary = self._api.named(names.GLOSSARY, names.fqn(self._naming.glossary))
        if glossary is None:
            return {}
        listed = self._api.listed(names.TERM, glossary=glossary["id"], include="all")
        return {_term_key(term["name"]): term for term in listed}


def _term_key(name: str) -> str:
    return names.key_of(names.TERM_GROUP if name.casefold() in _GROUP_NAMES else names.TERM, name)
