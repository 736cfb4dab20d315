"""Domains, products and the glossary as items. Nothing here connects."""

import json
from collections.abc import Iterable, Iterator

from provisa_dagster.catalogs.atlan import kinds, tags
from provisa_dagster.catalogs.atlan.asset_item import addresses, asset_item, stewards_of
from provisa_dagster.catalogs.atlan.descriptions import described, labelled, of_tags
from provisa_dagster.catalogs.atlan.names import Names, term_name
from provisa_dagster.catalogs.atlas.kinds import key
from provisa_dagster.catalogs.atlas.terms import RELATIONS, ROLE
from provisa_dagster.catalogs.product_facts import support_facts
from provisa_dagster.catalogs.protocol import Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Domain, Product, Snapshot, Term

_TOP_DOMAIN = key(kinds.DOMAIN, "")
"""Domain names are the whole tenant's, so ours stand beneath one that bears the namespace."""
_GLOSSARY = key(kinds.GLOSSARY, "")
_STATUSES = {"proposed": "Draft", "draft": "Draft", "deprecated": "Sunset", "retired": "Sunset"}


def items(snapshot: Snapshot, names: Names) -> Iterator[Item]:
    if snapshot.domains:
        yield asset_item(_TOP_DOMAIN, names.title, {"name": names.title})
    yield from (_domain(snapshot, each) for each in snapshot.domains)
    yield from (_product(snapshot, each, names) for each in snapshot.products)
    if snapshot.terms:
        yield asset_item(_GLOSSARY, names.title, {"name": names.title})
    yield from map(_term, snapshot.terms)
    yield from _relations(snapshot.terms)


def selection(qualified_names: Iterable[str]) -> str:
    """A product's members are a saved search."""
    members = {"bool": {"filter": [{"terms": {"qualifiedName": sorted(qualified_names)}}]}}
    dsl = {"from": 0, "query": {"bool": {"filter": members}}}
    return json.dumps({"query": {"dsl": dsl}, "filterScrubbed": True})


def _domain(snapshot: Snapshot, domain: Domain) -> Item:
    above = snapshot.domain_named.get(domain.parent or "")
    parent = key(kinds.DOMAIN, above.id) if above else _TOP_DOMAIN
    description = described(domain.description, labelled({"Steward": domain.steward}))
    return asset_item(
        key(kinds.DOMAIN, domain.id),
        domain.id,
        {"name": domain.id, "description": description, "assetSourceId": domain.uri},
        identity=[mentions.domain(domain.id)],
        parent=parent,
        links={"parentDomain": parent},
        owners=stewards_of(domain),
    )


def _product(snapshot: Snapshot, product: Product, names: Names) -> Item:
    told = {
        "Limitations": product.limitations,
        "Usage": product.usage,
        "Version": product.version,
        "Status": product.status,
        **support_facts(product),
        "Properties": dict(product.custom_properties),
    }
    members = (names.table(snapshot.table_named[each]) for each in product.members)
    attributes = {
        "name": product.name,
        "description": described(product.purpose, labelled(told), of_tags(snapshot, product.tags)),
        "assetSourceId": product.uri,
        "daapStatus": _STATUSES.get(product.status or "", "Active") if product.publish else "Draft",
        "dataProductAssetsDSL": selection(members),
    }
    domain = key(kinds.DOMAIN, product.domain) if product.domain in snapshot.domain_named else None
    return asset_item(
        key(kinds.PRODUCT, product.id),
        product.id,
        attributes,
        identity=[mentions.product(product.id)],
        also_mentions=map(mentions.table, product.members),
        parent=domain or _TOP_DOMAIN,
        links={"dataDomain": domain or _TOP_DOMAIN},
        tags=tags.named(product.tags),
        owners=addresses(product.owners),
    )


def _term(term: Term) -> Item:
    attributes = {
        "name": term_name(term.name),
        "description": term.definition,
        "assetSourceId": term.uri,
        "additionalAttributes": {ROLE: term.role},
    }
    return asset_item(
        key(kinds.TERM, term.name),
        term.name,
        attributes,
        identity=[mentions.term(term.name)],
        parent=_GLOSSARY,
        links={"anchor": _GLOSSARY},
    )


def _relations(terms: Iterable[Term]) -> Iterator[Item]:
    """One for each term, with or without relations, so that its last one can be taken off."""
    related: dict[str, set[tuple[str, str]]] = {term.name: set() for term in terms}
    for term in terms:
        for relation in (each for each in term.relations if each.to != term.name):
            link = RELATIONS.get(relation.type, ("seeAlso",))[0]
            ends = [term.name, relation.to]
            first, second = sorted(ends, key=term_name) if link in kinds.MUTUAL_LINKS else ends
            related[first].add((link, second))
    for name, pairs in related.items():
        links: dict[str, list[str]] = {}
        for link, other in sorted(pairs):
            links.setdefault(link, []).append(key(kinds.TERM, other))
        yield Item(
            key(kinds.TERM_RELATIONS, name),
            kinds.TERM_RELATIONS,
            {"links": links, "tags": []},
            name,
            frozenset(map(mentions.term, [name, *(other for _, other in pairs)])),
            needs=(key(kinds.TERM, name),),
            after=tuple(end for ends in links.values() for end in ends),
            locks=(kinds.TERM,),
        )
