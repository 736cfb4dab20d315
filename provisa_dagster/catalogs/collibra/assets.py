"""Writes and retires assets and their aspects."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from provisa_dagster.catalogs.collibra import kinds, names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.changes import Change, Comparer
from provisa_dagster.catalogs.collibra.holdings import Asset
from provisa_dagster.catalogs.collibra.marks import Mark
from provisa_dagster.catalogs.collibra.tenant import Tenant
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.transport.failures import Refused, Unavailable


class Assets:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._api = tenant.api
        self._held = tenant.held
        self._comparer = Comparer(tenant.held, tenant.vocabulary, tenant.user_id)

    def owned(self) -> Iterator[Binding]:
        for key, asset in self._held.ours.items():
            if (mark := asset.mark) is None:
                continue
            kind, name = names.split_key(key)
            domain = names.key(kinds.DOMAIN, asset.domain or "")
            binding = Binding(
                key, kind, mark.asset, asset.id, None, frozenset(mark.mentions), locks=kinds.LOCKS
            )
            after = (mark.parent,) if mark.parent else ()
            yield replace(binding, needs=(domain,), after=after, remnant=mark.retired)
            for aspect, its in kinds.KINDS.items():
                if its.aspect_of == kind and not mark.retired and self._has(asset, aspect):
                    yield replace(binding, key=names.key(aspect, name), kind=aspect, needs=(key,))

    def write(self, items: Sequence[Item]) -> Iterator[Outcome]:
        self._read_adopted(items)
        changes: dict[str, Change] = {}
        for item in items:
            try:
                if change := self._change(item):
                    changes[item.key] = change
                else:
                    yield Outcome.not_ours(item.key)
            except Refused as error:
                yield Outcome.failed(item.key, error)
        yield from self._apply(changes, {item.key: item.body for item in items})

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        found = {b.key: asset for b in bindings if (asset := self._held.subject(b.key))}
        yield from (self._unmarked(b) for b in bindings if b.key not in found)
        marked = self._api.each(self._still_ours, found.values())
        for key, is_marked in zip(list(found), marked, strict=True):
            if not is_marked:
                del found[key]
                yield Outcome(key, Status.DONE if is_marked is None else Status.NOT_OURS)
        kind = bindings[0].kind
        if kinds.KINDS[kind].aspect_of:
            changes = {k: self._comparer.of_contents(a, kind, {}) for k, a in found.items()}
            yield from self._apply(changes, {})
        elif withheld:
            self.erase(lambda key, _: key in found)
            yield from map(Outcome, found)
        else:
            yield from self._apply({k: self._retirement(a) for k, a in found.items()}, {})

    def erase(self, chosen: Callable[[str, Asset], bool]) -> None:
        """Delete these of ours, and the retired ones whose names start with theirs.

        Nothing less hides an asset: a retired one shows its name, and its history shows the rest.
        """
        ours = self._held.ours
        retired_under: dict[str | None, list[str]] = {}
        for key, asset in ours.items():
            if asset.mark and asset.mark.retired:
                retired_under.setdefault(asset.mark.parent, []).append(key)
        doomed = [key for key, asset in ours.items() if chosen(key, asset)]
        for key in doomed:
            doomed += retired_under.pop(key, ())
        doomed = list(dict.fromkeys(doomed))
        self._api.remove("/assets", [self._id(ours[key]) for key in reversed(doomed)])
        for key in doomed:
            asset = ours.pop(key)
            self._held.by_name.pop((asset.domain, asset.name), None)

    def _has(self, asset: Asset, aspect: str) -> bool:
        removal = self._comparer.of_contents(asset, aspect, {})
        return bool(removal.stale_values or removal.stale_links)

    def _namesake(self, item: Item) -> Asset | None:
        return self._held.by_name.get((item.body["domain"], item.body["name"]))

    def _read_adopted(self, items: Sequence[Item]) -> None:
        if self._tenant.owner.adopt and not kinds.KINDS[items[0].kind].aspect_of:
            new = (item for item in items if item.key not in self._held.ours)
            theirs = {item.key: asset for item in new if (asset := self._namesake(item))}
            self._tenant.reader.read_contents(self._held, theirs)

    def _change(self, item: Item) -> Change | None:
        """None if another's asset stands in its place."""
        asset, body, owner = self._held.subject(item.key), item.body, self._tenant.owner
        if kinds.KINDS[item.kind].aspect_of:
            return self._comparer.of_contents(asset, item.kind, body) if asset else None
        if asset is None:
            asset = self._namesake(item)
            if asset and asset.mark:
                raise Refused(f"{asset.mark.asset} was given this name in Collibra; publish again")
            if asset and not owner.adopt:
                return None
        stated = _stated(item, asset.mark.stated if asset and asset.mark else ())
        about = (item.key, item.asset, body["parent"], tuple(sorted(item.mentions)), stated)
        mark = Mark(owner.org, owner.community, *about)
        return self._comparer.of_asset(asset or Asset(body["name"], body["domain"]), body, mark)

    def _retirement(self, asset: Asset) -> Change:
        assert asset.mark is not None
        roles = tuple(name for name in asset.mark.stated if name == words.OWNER)
        mark = replace(asset.mark, stated=roles, retired=True)
        return self._comparer.of_retirement(asset, mark)

    def _still_ours(self, asset: Asset) -> bool | None:
        return self._tenant.reader.carries_our_mark(self._id(asset))

    def _unmarked(self, binding: Binding) -> Outcome:
        body = binding.body or {}
        stands = (body.get("domain"), body.get("name")) in self._held.by_name
        return Outcome(binding.key, Status.NOT_OURS if stands else Status.DONE)

    def _apply(self, changes: dict[str, Change], bodies: Mapping[str, Body]) -> Iterator[Outcome]:
        """Removals go first, since the new mark forgets which values were ours."""
        self._api.remove("/relations", [one for c in changes.values() for one in c.stale_links])
        self._api.remove("/attributes", [one for c in changes.values() for one in c.stale_values])
        untagging = [change for change in changes.values() if change.stale_tags]
        self._api.each(lambda c: self._tag("DELETE", c.asset, c.stale_tags), untagging)
        commands = {
            key: {"resourceType": "Asset", "identifier": self._held.reference(c.asset), **c.command}
            for key, c in changes.items()
            if c.command
        }
        failures = self._tenant.importer.run(commands)
        yield from (Outcome.failed(key, error) for key, error in failures.items())
        unfinished = []
        for key, change in changes.items():
            if key in failures:
                continue
            self._remember(key, change, bodies.get(key))
            if change.edits or change.new_tags or _roles(key, change):
                unfinished.append(key)
            else:
                yield _done(key, change)
        yield from self._api.each(
            lambda key: self._finish(key, changes[key], bodies.get(key, {})), unfinished
        )

    def _remember(self, key: str, change: Change, body: Body | None) -> None:
        if change.mark is None:
            return
        asset = self._held.ours[key] = change.asset
        asset.mark = change.mark
        if body:
            self._held.by_name.pop((asset.domain, asset.name), None)
            asset.domain, asset.name = body["domain"], body["name"]
            self._held.by_name[asset.domain, asset.name] = asset

    def _finish(self, key: str, change: Change, body: Body) -> Outcome:
        """What an import cannot do without replacing others' entries."""
        try:
            for attribute_id, text in change.edits.items():
                edit = {"id": attribute_id, "value": text}
                self._api.http.request("PATCH", f"/attributes/{attribute_id}", json=edit)
            if change.new_tags:
                self._tag("POST", change.asset, change.new_tags)
            roles, holders = _roles(key, change), body.get("holders", {})
            if roles and (holders or change.asset.id):
                asset_id = self._id(change.asset)
                change.warnings += self._tenant.people.assign("Asset", asset_id, roles, holders)
        except (Refused, Unavailable) as error:
            return Outcome.failed(key, error)
        return _done(key, change)

    def _tag(self, method: str, asset: Asset, tags: set[str]) -> None:
        body = {"tagNames": sorted(tags)}
        gone = (404,) if method == "DELETE" else ()
        self._api.http.request(method, f"/assets/{asset.id}/tags", json=body, accept=gone)

    def _id(self, asset: Asset) -> str:
        if asset.id is None:
            domain_id = self._held.domains[str(asset.domain)]["id"]
            row = self._api.named("/assets", asset.name, domainId=domain_id)
            if row is None:
                raise Unavailable(f"{asset.name} was imported, but this account cannot see it")
            asset.id = str(row["id"])
        return asset.id


def _done(key: str, change: Change) -> Outcome:
    return Outcome(key, message="; ".join(change.warnings))


def _stated(item: Item, before: tuple[str, ...]) -> tuple[str, ...]:
    stated = [name for name in item.body["attributes"] if not words.is_our_own(name)]
    if item.body.get("locked") and words.DESCRIPTION in before:
        stated.append(words.DESCRIPTION)  # our text stays, and is ours to clear after the lock
    if item.kind == "table" and (item.body["holders"] or words.OWNER in before):
        stated.append(words.OWNER)
    return tuple(dict.fromkeys(stated))


def _roles(key: str, change: Change) -> tuple[str, ...]:
    """Comparing them takes a request, so a table's wait until its mark says that we gave one."""
    if change.mark and words.OWNER in change.mark.stated:
        return (words.OWNER,)
    return kinds.KINDS[names.split_key(key)[0]].roles
