"""Turns the keys, tag names and addresses in an item's body into Atlan's ids."""

from collections.abc import Iterable, Mapping

from provisa_dagster.catalogs.atlan import kinds, locks
from provisa_dagster.catalogs.atlan.changes import Wanted, reference, remembering
from provisa_dagster.catalogs.atlan.directory import Directory
from provisa_dagster.catalogs.atlan.marks import MARK
from provisa_dagster.catalogs.atlan.names import digest
from provisa_dagster.catalogs.protocol import Bindings, Body, Item
from provisa_dagster.transport.failures import Refused


class Resolver:
    """For one batch. What cannot be resolved is left as it is in Atlan, with a warning."""

    def __init__(self, directory: Directory, bound: Bindings, items: Iterable[Item]) -> None:
        self._written = directory.written
        self._bound = bound
        self._tags = directory.our_tags()
        self.tag_ids = frozenset(self._tags.values())
        self.warnings: dict[str, list[str]] = {}
        self._users: Mapping[str, str | None] | Refused
        try:
            addresses = (each for item in items for each in item.body.get("owners", ()))
            self._users = directory.user_names(addresses)
        except Refused as error:
            self._users = error

    def warn(self, item: Item, message: str) -> None:
        self.warnings.setdefault(item.key, []).append(message)

    def asset(self, item: Item, live: Body | None, mark: str) -> Wanted:
        body = item.body
        wanted = Wanted(dict(body["attributes"]))
        for link, to in body["links"].items():
            if ends := self._ends(item, link, [to] if isinstance(to, str) else to, wanted):
                wanted.links[link] = ends[0] if isinstance(to, str) else ends
        if domains := self._ends(item, "domainGUIDs", body["domain"], wanted):
            wanted.attributes["domainGUIDs"] = [domains[0]["guid"]]
        self._add_entries(item, kinds.MEANINGS, body["meanings"], wanted)
        wanted.tags = [self._tags[name] for name in body["tags"] if name in self._tags]
        if lacking := [name for name in body["tags"] if name not in self._tags]:
            self.warn(item, f"it lacks the tags that could not be created: {', '.join(lacking)}")
        memo = {"id": digest(item.key), "about": body["about"], "locked": body.get("locked")}
        if live and memo["locked"]:
            wanted.attributes |= locks.kept(body["attributes"], live)
        remembering(wanted, live, memo, self._owners(item))
        if live and not memo["locked"]:  # after the memo, since the attribute stays the stewards'
            wanted.attributes |= locks.released(body["attributes"], live)
        wanted.attributes[MARK] = mark
        return wanted

    def relations(self, item: Item) -> Wanted:
        wanted = Wanted()
        for link in kinds.TERM_LINKS:
            self._add_entries(item, link, item.body["links"].get(link, []), wanted)
        return wanted

    def _add_entries(self, item: Item, link: str, keys: list[str], wanted: Wanted) -> None:
        wanted.entries[link] = [end["guid"] for end in self._ends(item, link, keys, wanted)]

    def _ends(self, item: Item, link: str, keys: list[str], wanted: Wanted) -> list[Body]:
        for key in (each for each in keys if each not in self._written):
            binding = self._bound.get(key)
            wanted.unsettled |= {link, (binding and binding.remote_id) or ""}
            end = binding.asset if binding else key
            self.warn(item, f"`{link}` was not set to {end}, which was not published before it")
        return [reference(self._written[key]) for key in keys if key in self._written]

    def _owners(self, item: Item) -> set[str] | None:
        addresses = item.body["owners"]
        if not addresses:
            return set()
        told = [each for each in addresses if each not in item.body.get("unannounced", ())]
        if isinstance(self._users, Refused):
            if told:
                self.warn(item, f"owners were not set, as users cannot be listed ({self._users})")
            return None
        names = {address: self._users[address] for address in addresses}
        if unknown := [address for address in told if not names[address]]:
            self.warn(item, f"not made owner, since Atlan has no such user: {', '.join(unknown)}")
        return set(filter(None, names.values()))
