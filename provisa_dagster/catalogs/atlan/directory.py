"""Atlan's ids for our assets, tags and people, as one publish comes to know them."""

import threading
from collections.abc import Iterable, Mapping, Sequence

from provisa_dagster.catalogs.atlan import kinds, tags
from provisa_dagster.catalogs.atlan.api import AtlanApi
from provisa_dagster.catalogs.atlan.marks import MARK, Owner, memo_of
from provisa_dagster.catalogs.atlan.names import digest
from provisa_dagster.catalogs.atlas.kinds import name_in
from provisa_dagster.catalogs.atlas.merge import is_live, name_of
from provisa_dagster.catalogs.protocol import Body, Item

_PARENT_FIELDS = {
    kinds.TERM: "__glossary",
    kinds.DOMAIN: "parentDomainQualifiedName",
    kinds.PRODUCT: "parentDomainQualifiedName",
}


class Directory:
    def __init__(self, api: AtlanApi, owner: Owner) -> None:
        self._api = api
        self._owner = owner
        self._lock = threading.Lock()
        self._tags: dict[str, str] | None = None
        self._users: dict[str, str | None] = {}
        self._marked: dict[str, dict[str, list[str]]] = {}
        self.written: dict[str, dict[str, str]] = {}
        """By key, the type, guid and qualified name of each asset that is now as wanted."""

    def note(self, key: str, live: Body) -> None:
        ids = {"typeName": live["typeName"], "guid": live["guid"], "qualifiedName": name_of(live)}
        self.written[key] = ids

    def our_tags(self, define: Body | None = None) -> dict[str, str]:
        """Their ids by name, after creating `define` if Atlan lacks it."""
        with self._lock:
            if self._tags is None:
                self._tags = self._api.tag_ids()
            if define and define["displayName"] not in self._tags:
                self._tags |= self._api.define_tag(define)
            return {name: id_ for name, id_ in self._tags.items() if name.startswith(tags.PREFIX)}

    def user_names(self, addresses: Iterable[str]) -> Mapping[str, str | None]:
        with self._lock:
            if unasked := sorted(set(addresses) - self._users.keys()):
                self._users |= dict.fromkeys(unasked) | self._api.user_names(unasked)
            return self._users

    def find(self, kind: str, guids: Mapping[str, str | None]) -> dict[str, Body]:
        """By key, read directly, archived or not. `guids` has each key's last known one."""
        if kind not in kinds.NAMED_BY_ATLAN:
            named = self._api.named(kinds.TYPES[kind], map(name_in, guids))
            return {key: named[name_in(key)] for key in guids if name_in(key) in named}
        read = self._api.read(filter(None, guids.values()))
        found = {key: read[guid] for key, guid in guids.items() if guid and guid in read}
        if lost := [key for key in guids if key not in found or not is_live(found[key])]:
            marked = self._marked_guids(kind)
            read = self._api.read(guid for key in lost for guid in marked.get(digest(key), ()))
            for key in lost:
                hits = [read[guid] for guid in marked.get(digest(key), ()) if guid in read]
                if hits:
                    found[key] = max(hits, key=is_live)
        return found

    def namesakes(self, items: Sequence[Item]) -> dict[str, Body]:
        """By key, someone else's live asset of the name and in the place that an item wants."""
        by_parent: dict[str | None, dict[str, str]] = {}
        for item in items:
            parent = next(iter(item.needs), None)
            by_parent.setdefault(parent, {})[item.body["attributes"]["name"]] = item.key
        found = {}
        for parent, keys in by_parent.items():
            kind = items[0].kind
            conditions: Body = {"__typeName.keyword": kinds.TYPES[kind], "__state": "ACTIVE"}
            if parent:
                conditions[_PARENT_FIELDS[kind]] = self.written[parent]["qualifiedName"]
            hits = self._api.search(conditions | {"name.keyword": list(keys)})
            for live in self._api.read(hit["guid"] for hit in hits).values():
                key = keys.get(live["attributes"].get("name"))
                if key and is_live(live) and not self._owner.owns(live):
                    found[key] = live
        return found

    def _marked_guids(self, kind: str) -> dict[str, list[str]]:
        with self._lock:
            if kind not in self._marked:
                guids: dict[str, list[str]] = {}
                conditions = {"__typeName.keyword": kinds.TYPES[kind], MARK: self._owner.mark}
                for hit in self._api.search(conditions):
                    guids.setdefault(memo_of(hit).get("id", ""), []).append(hit["guid"])
                self._marked[kind] = guids
            return self._marked[kind]
