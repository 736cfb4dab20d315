"""The shapes of item: a place, a domain's stewards, an asset, and an aspect of one. Pure."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from provisa_dagster.catalogs.collibra import kinds, names
from provisa_dagster.catalogs.protocol import Item, Skipped
from provisa_dagster.snapshot.types import Person, Tag

Links = Mapping[str, Sequence[str]]
"""The keys of the assets at the other end, by relation type."""
Holders = Mapping[str, Sequence[Person]]


def community(name: str) -> Item:
    return Item(kinds.COMMUNITY, kinds.COMMUNITY, {"name": name}, name, locks=kinds.LOCKS)


def domain(name: str, domain_type: str, description: str, mentions: Iterable[str] = ()) -> Item:
    return Item(
        names.key(kinds.DOMAIN, name),
        kinds.DOMAIN,
        {"name": name, "type": domain_type, "description": description},
        name,
        frozenset(mentions),
        needs=(kinds.COMMUNITY,),
        locks=kinds.LOCKS,
    )


def stewards(of: Item, holders: Holders) -> Item:
    """Apart from their domain, whose failure would block every table in it."""
    key, body = names.key(kinds.STEWARDS, of.asset), {"holders": _addresses(holders)}
    return Item(key, kinds.STEWARDS, body, of.asset, of.mentions, (of.key,), locks=kinds.LOCKS)


def asset(
    kind: str,
    name: str,
    *,
    shown_as: str,
    reported_as: str,
    asset_type: str,
    in_domain: str,
    mentions: Iterable[str],
    attributes: Mapping[str, str | None] | None = None,
    links: Links | None = None,
    parent: str | None = None,
    needs_parent: bool = False,
    tags: Iterable[str] = (),
    holders: Holders | None = None,
    locked: bool = False,
) -> Item:
    """`parent` is the key of the asset whose name its own starts with."""
    body = {
        "name": name,
        "displayName": shown_as[: names.LONGEST_ASSET_NAME].strip() or name,
        "type": asset_type,
        "domain": in_domain,
        "parent": parent,
        "tags": sorted(set(tags)),
        "holders": _addresses(holders or {}),
        **_contents(attributes or {}, links or {}),
        **({"locked": True} if locked else {}),
    }
    return Item(
        names.key(kind, name),
        kind,
        body,
        reported_as,
        frozenset(mentions),
        needs=(parent if parent and needs_parent else names.key(kinds.DOMAIN, in_domain),),
        after=_linked(links or {}),
        locks=kinds.LOCKS,
    )


def aspect(
    kind: str,
    name: str,
    *,
    reported_as: str,
    mentions: Iterable[str],
    attributes: Mapping[str, str | None],
    links: Links | None = None,
) -> Item:
    return Item(
        names.key(kind, name),
        kind,
        _contents(attributes, links or {}),
        reported_as,
        frozenset(mentions),
        needs=(names.key(kinds.asset_kind(kind), name),),
        after=_linked(links or {}),
        locks=kinds.LOCKS,
    )


def facts(stated: Mapping[str, Any], tags: Iterable[Tag] = ()) -> str:
    """One `Label: value` line for each that is stated, and one for each tag."""
    lines = [
        f"{label}: {value}" for label, value in stated.items() if value is not None and value != ""
    ]
    for tag in tags:
        notes = filter(None, (tag.reason, tag.expires_on and f"expires on {tag.expires_on}"))
        lines.append("; ".join((f"Tag: {tag.label}", *notes)))
    return "\n".join(lines)


def json_lines(records: Iterable[Any]) -> str:
    return "\n".join(json.dumps(record, ensure_ascii=False, default=str) for record in records)


def unaddressed(reported_as: str, holders: Holders) -> Iterator[Skipped]:
    for role, people in holders.items():
        for person in people:
            if not person.email:
                yield Skipped(reported_as, f"{person.id} has no address, so is not made {role}")


def _addresses(holders: Holders) -> dict[str, list[str]]:
    addresses = {role: {p.email for p in people if p.email} for role, people in holders.items()}
    return {role: sorted(held) for role, held in addresses.items() if held}


def _contents(attributes: Mapping[str, str | None], links: Links) -> dict[str, Any]:
    texts = {name: (text or "").strip() for name, text in attributes.items()}
    return {
        "attributes": {name: text for name, text in texts.items() if text},
        "links": {relation: sorted(set(keys)) for relation, keys in links.items() if keys},
    }


def _linked(links: Links) -> tuple[str, ...]:
    return tuple(sorted({key for keys in links.values() for key in keys}))
