"""The item of any entity but a table, and the keys by which others refer to one."""

from collections.abc import Iterable, Sequence
from typing import Any

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.names import Naming, key_of, spell
from provisa_dagster.catalogs.protocol import Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Tag

_CONTAINER = {
    names.DATABASE: names.SERVICE,
    names.SCHEMA: names.DATABASE,
    names.TABLE: names.SCHEMA,
    names.TAG: names.CLASSIFICATION,
    names.DOMAIN: names.DOMAIN,
    names.TERM_GROUP: names.GLOSSARY,
}


def container_keys(kind: str, path: Sequence[str]) -> tuple[str, ...]:
    """The key of what directly holds the entity at `path`, if anything does."""
    if kind == names.TERM:
        return (key_of(names.TERM if path[3:] else names.TERM_GROUP, *path[:-1]),)
    return (key_of(_CONTAINER[kind], *path[:-1]),) if path[1:] else ()


def entity_item(
    kind: str, path: Sequence[str], of: str | None = None, also: Iterable[str] = (), **body: Any
) -> Item:
    """`of` is what of the model it stands for, and `also` whatever else it names."""
    return Item(
        key_of(kind, *path),
        kind,
        {"name": path[-1], "of": [of] if of else [], "text": "", "create": {}, **body},
        mentions.name_of(of) if of else names.fqn(*path),
        frozenset([of, *also] if of else also),
        needs=(*container_keys(kind, path), *([body["domain"]] if "domain" in body else [])),
        after=tuple(body.get("labels", ())),
    )


def tag_key(tag: Tag, naming: Naming) -> str:
    return key_of(names.TAG, naming.tags, spell(tag.label))


def product_key(product_id: str, naming: Naming) -> str:
    return key_of(names.PRODUCT, naming.own(product_id))


def domain_key(snapshot: Snapshot, domain_id: str, naming: Naming) -> str:
    chain = [domain_id]
    while (parent := snapshot.domain_named[chain[0]].parent) in snapshot.domain_named:
        chain.insert(0, str(parent))
    return key_of(names.DOMAIN, naming.own(chain[0]), *map(spell, chain[1:]))
