"""Writes a batch of assets: read, send the differences, and read back what Atlan made of them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlan.api import AtlanApi
from provisa_dagster.catalogs.atlan.changes import Wanted, difference, update
from provisa_dagster.catalogs.atlan.directory import Directory
from provisa_dagster.catalogs.atlan.marks import Owner
from provisa_dagster.catalogs.atlan.names import digest
from provisa_dagster.catalogs.atlan.resolving import Resolver
from provisa_dagster.catalogs.atlan.settings import AtlanSettings
from provisa_dagster.catalogs.atlas.kinds import name_in
from provisa_dagster.catalogs.atlas.merge import is_live
from provisa_dagster.catalogs.polling import follow
from provisa_dagster.catalogs.protocol import Bindings, Body, Item, Outcome, Status
from provisa_dagster.transport.failures import Refused, Unavailable

_LONGEST_TEXT = 100_000
_NO_RULES = json.dumps({"condition": "AND", "isGroupLocked": False, "rules": []})
"""What the product editor shows as its filter. Atlan's own clients always send one."""


@dataclass(slots=True)
class _Write:
    item: Item
    wanted: Wanted
    live: Body | None
    left: Body = field(default_factory=dict)
    """How `live` differs from what is wanted."""


@dataclass(frozen=True)
class Writer:
    api: AtlanApi
    directory: Directory
    owner: Owner
    settings: AtlanSettings

    def assets(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        kind = items[0].kind
        found = self.directory.find(kind, {item.key: bound[item.key].remote_id for item in items})
        if kind in kinds.NAMED_BY_ATLAN:
            absent = [
                item for item in items if not (item.key in found and is_live(found[item.key]))
            ]
            found |= self.directory.namesakes(absent)
        resolver = Resolver(self.directory, bound, items)
        writes = []
        for item in items:
            live = found.get(item.key)
            if live and not self.owner.may_write(live):
                yield Outcome.not_ours(item.key)
            elif excess := _excess(item):
                yield Outcome(item.key, Status.REFUSED, excess)
            else:
                writes.append(_Write(item, resolver.asset(item, live, self.owner.mark), live))
        yield from self._settle(writes, resolver)

    def relations(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        guids = [self.directory.written[item.needs[0]]["guid"] for item in items]
        terms = self._read_all(guids)
        resolver = Resolver(self.directory, bound, items)
        pairs = zip(items, guids, strict=True)
        writes = [_Write(item, resolver.relations(item), terms[guid]) for item, guid in pairs]
        yield from self._settle(writes, resolver)

    def _settle(self, writes: list[_Write], resolver: Resolver) -> Iterator[Outcome]:
        for write in writes:
            write.left = difference(write.wanted, write.live, resolver.tag_ids)
        # Twice, since creating or restoring an asset can leave its tags and links as they were.
        for _ in range(2):
            self._send(writes, resolver)
        for write in writes:
            item, live = write.item, write.live or {}
            if not (is_live(live) and self.owner.owns(live)):
                cause = "Atlan accepted the write, but does not show it as active and marked by us"
                yield Outcome(item.key, Status.REFUSED, cause)
                continue
            if left := write.left:
                resolver.warn(item, f"Atlan accepted the write but did not apply {_listed(left)}")
            self.directory.note(item.key, live)
            warnings = "; ".join(resolver.warnings.get(item.key, ()))
            yield Outcome(item.key, message=warnings, remote_id=live["guid"])

    def _send(self, writes: list[_Write], resolver: Resolver) -> None:
        sent: dict[str, tuple[_Write, Body]] = {}
        for number, write in enumerate(writes, 1):
            if write.live is None:
                sent[f"-{number}"] = write, self._creation(write.item, write.left, f"-{number}")
            elif write.left or not is_live(write.live):
                sent[write.live["guid"]] = write, update(write.live, write.left)
        new = {write.item.kind for write, _ in sent.values() if write.live is None}
        repeatable = new.isdisjoint({*kinds.NAMED_BY_ATLAN, kinds.CONNECTION})
        assigned = self.api.save([entity for _, entity in sent.values()], idempotent=repeatable)
        guids = [assigned.get(guid, guid) for guid in sent]
        if any(guid.startswith("-") for guid in guids):
            raise Unavailable("Atlan's answer lacks the ids of what it created")
        is_connection = any(write.item.kind == kinds.CONNECTION for write in writes)
        read = self._once_allowed(guids) if is_connection else self._read_all(guids)
        for guid, (write, _) in zip(guids, sent.values(), strict=True):
            write.live = read[guid]
            write.left = difference(write.wanted, write.live, resolver.tag_ids)

    def _creation(self, item: Item, changes: Body, guid: str) -> Body:
        """With the attributes that we set once, and leave to Atlan and its admins after that."""
        placeholder = item.kind in kinds.NAMED_BY_ATLAN
        first: Body = {"qualifiedName": digest(item.key) if placeholder else name_in(item.key)}
        if item.kind == kinds.CONNECTION:
            groups = list(self.settings.admin_groups)
            first |= {"adminGroups": groups} if groups else {"adminRoles": [self.api.admin_role()]}
        if item.kind == kinds.PRODUCT:
            first |= {"daapVisibility": "Private", "dataProductAssetsPlaybookFilter": _NO_RULES}
        if item.kind in (kinds.DOMAIN, kinds.PRODUCT) and item.needs:
            above = self.directory.written[item.needs[0]]["qualifiedName"]
            top = "".join(above.partition("/super")[:2])
            first |= {"parentDomainQualifiedName": above, "superDomainQualifiedName": top}
        entity = {"typeName": kinds.TYPES[item.kind], "guid": guid, "status": "ACTIVE"}
        return changes | entity | {"attributes": changes["attributes"] | first}

    def _read_all(self, guids: Sequence[str]) -> Mapping[str, Body]:
        read = self.api.read(guids)
        if not read.keys() >= set(guids):
            raise Unavailable("Atlan accepted a write, but does not show the asset")
        return read

    def _once_allowed(self, guids: Sequence[str]) -> Mapping[str, Body]:
        """Even its creator is refused a new connection until its policies have spread."""

        def allowed() -> Mapping[str, Body] | None:
            try:
                return self._read_all(guids)
            except Refused as error:
                if error.status != 403:
                    raise
                return None

        what = "Atlan's setting up of access to the new connection (`policy_wait_seconds`)"
        return follow(allowed, what=what, seconds=self.settings.policy_wait_seconds, longest_wait=8)


def _excess(item: Item) -> str | None:
    """Atlan answers this with a 500, which would be retried and fail the whole batch."""
    attributes = item.body["attributes"]
    for name, value in attributes.items():
        if isinstance(value, str) and len(value) > _LONGEST_TEXT:
            return (
                f"the `{name}` of {item.kind} {attributes['name']} has {len(value):,} characters, "
                f"and Atlan takes {_LONGEST_TEXT:,}"
            )
    return None


def _listed(changes: Body) -> str:
    names = (name for part in changes.values() for name in (part if isinstance(part, dict) else ()))
    tags = ["its tags"] if any(isinstance(part, list) for part in changes.values()) else []
    return ", ".join([*(f"`{name}`" for name in dict.fromkeys(names)), *tags])
