"""One asset as one item. Its body names other assets by their items' keys. Pure."""

from collections.abc import Iterable, Mapping, Sequence

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlan.tags import mentioned
from provisa_dagster.catalogs.atlas.kinds import key, name_in
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Domain, Person
from provisa_dagster.standards.facts import stated


def asset_item(
    item_key: str,
    asset: str,
    attributes: Body,
    *,
    identity: Iterable[str] = (),
    also_mentions: Iterable[str] = (),
    parent: str | None = None,
    links: Mapping[str, str | list[str]] | None = None,
    optional_links: Mapping[str, str] | None = None,
    terms: Iterable[str] = (),
    tags: Sequence[str] = (),
    owners: Sequence[str] = (),
    default_owners: Sequence[str] = (),
    domain: str | None = None,
    locked: bool = False,
) -> Item:
    """`identity` mentions what it is, and `parent` is the key of what holds it.

    It cannot exist without the ends of `links`. An empty attribute is one the model does not state.
    `default_owners` are its domain's, whose own warning speaks of any that Atlan does not know.
    """
    kind = item_key.partition(":")[0]
    links, optional_links = dict(links or {}), dict(optional_links or {})
    held_by = [parent] if parent else []
    ends = [end for to in links.values() for end in ([to] if isinstance(to, str) else to)]
    meanings = [key(kinds.TERM, name) for name in sorted(terms)]
    in_domain = [key(kinds.DOMAIN, domain)] if domain else []
    body = {
        "attributes": {name: v for name, v in attributes.items() if v not in (None, "")},
        "links": links | optional_links,
        "meanings": meanings,
        "tags": list(tags),
        "owners": sorted({*owners, *default_owners}),
        "domain": in_domain,
        "about": {"key": item_key, "asset": asset, "mentions": sorted(identity), "needs": held_by},
    }
    body |= stated(locked=locked or None, unannounced=sorted({*default_owners} - {*owners}))
    named = frozenset(identity).union(
        also_mentions,
        *map(mentioned, tags),
        (mentions.term(name_in(each)) for each in meanings),
        [mentions.domain(domain)] if domain else [],
    )
    after = (*optional_links.values(), *meanings, *in_domain, *(key(kinds.TAG, t) for t in tags))
    locks = (kind,) if kind in kinds.NAMED_BY_ATLAN else ()
    needs = tuple(dict.fromkeys(held_by + ends))
    return Item(item_key, kind, body, asset, named, needs, after, locks)


def addresses(people: Iterable[Person]) -> list[str]:
    known = (person.handle for person in people)
    return sorted({each.lower() for each in known if "@" in each})


def stewards_of(domain: Domain) -> list[str]:
    return addresses(domain.stewards or [Person(domain.steward or "")])
