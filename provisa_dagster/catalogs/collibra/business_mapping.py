"""Business domains, data products and the glossary as items. Pure."""

from collections.abc import Iterator

from provisa_dagster.catalogs.collibra import items, names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.data_mapping import column_key, column_mentions, table_key
from provisa_dagster.catalogs.product_facts import support_facts
from provisa_dagster.catalogs.protocol import Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Domain, Product, Snapshot, Term

_TERM_RELATIONS = {
    "KIND_OF": words.SPECIALIZES,
    "PART_OF": words.GROUPS,
    "SYNONYM_OF": words.SYNONYM,
}


def domain_items(snapshot: Snapshot) -> Iterator[Item | Skipped]:
    for domain_id in dict.fromkeys([*snapshot.domain_named, *(t.domain for t in snapshot.tables)]):
        domain = snapshot.domain_named.get(domain_id)
        yield from _domain(names.table_domain(domain_id), words.DICTIONARY, domain_id, domain)
        if domain:
            yield from items.unaddressed(domain_id, {words.STEWARD: domain.stewards})


def product_items(snapshot: Snapshot) -> Iterator[Item | Skipped]:
    for domain_id in dict.fromkeys(product.domain for product in snapshot.products):
        domain = snapshot.domain_named.get(domain_id)
        yield from _domain(
            names.product_domain(domain_id), words.PRODUCT_CATALOG, domain_id, domain
        )
    for product in snapshot.products:
        holders = {words.OWNER: product.owners, words.TEAM: product.team}
        yield _product(product, holders)
        yield _port(snapshot, product)
        yield from items.unaddressed(product.id, holders)


def glossary_items(snapshot: Snapshot) -> Iterator[Item]:
    if snapshot.terms:
        yield items.domain(names.GLOSSARY, words.GLOSSARY, "The approved terms.")
    for term in snapshot.terms:
        yield _term(term)
        if term.relations or term.tables or term.columns:
            yield _term_links(snapshot, term)


def _domain(name: str, domain_type: str, domain_id: str, domain: Domain | None) -> Iterator[Item]:
    description = ""
    if domain:
        facts = {"URI": domain.uri, "Parent": domain.parent, "Steward": domain.steward}
        description = f"{domain.description}\n\n{items.facts(facts)}".strip()
    item = items.domain(name, domain_type, description, [mentions.domain(domain_id)])
    yield item
    yield items.stewards(item, {words.STEWARD: domain.stewards if domain else ()})


def _product(product: Product, holders: items.Holders) -> Item:
    custom = product.custom_properties
    details = {
        "URI": product.uri,
        "Version": product.version,
        "Status": product.status,
        "Limitations": product.limitations,
        "Usage": product.usage,
        **support_facts(product),
        "Custom properties": items.json_lines([dict(custom)]) if custom else None,
    }
    return items.asset(
        "product",
        names.path(product.id),
        shown_as=product.name,
        reported_as=product.id,
        asset_type=words.PRODUCT,
        in_domain=names.product_domain(product.domain),
        mentions=[mentions.product(product.id)],
        attributes={
            words.DESCRIPTION: product.purpose,
            words.DETAILS: items.facts(details, product.tags),
        },
        tags=[names.tag(tag.label) for tag in product.tags],
        holders=holders,
    )


def _port(snapshot: Snapshot, product: Product) -> Item:
    parent = names.key("product", names.path(product.id))
    return items.asset(
        "port",
        names.path(product.id, "output"),
        shown_as=f"{product.name} output",
        reported_as=product.id,
        asset_type=words.PORT,
        in_domain=names.product_domain(product.domain),
        mentions=[mentions.product(product.id), *map(mentions.table, product.members)],
        links={
            words.EXPOSES: [parent],
            words.IMPLEMENTED_AS: [table_key(snapshot, member) for member in product.members],
        },
        parent=parent,
        needs_parent=True,
    )


def _term(term: Term) -> Item:
    return items.asset(
        "term",
        names.path(term.name),
        shown_as=term.name,
        reported_as=term.name,
        asset_type=words.TERM,
        in_domain=names.GLOSSARY,
        mentions=[mentions.term(term.name)],
        attributes={
            words.DEFINITION: term.definition,
            words.TERM_ROLE: term.role,
            words.DETAILS: items.facts({"URI": term.uri, "Domains": ", ".join(term.domains)}),
        },
    )


def _term_links(snapshot: Snapshot, term: Term) -> Item:
    links = {
        words.REPRESENTS: [
            *(table_key(snapshot, table) for table in term.tables),
            *(column_key(snapshot, column) for column in term.columns),
        ]
    }
    for relation in term.relations:
        nearest = _TERM_RELATIONS.get(relation.type, words.RELATED)
        links.setdefault(nearest, []).append(names.key("term", names.path(relation.to)))
    exact = "\n".join(f"{relation.type}: {relation.to}" for relation in term.relations)
    return items.aspect(
        "term_links",
        names.path(term.name),
        reported_as=term.name,
        mentions=[
            mentions.term(term.name),
            *(mentions.term(relation.to) for relation in term.relations),
            *map(mentions.table, term.tables),
            *column_mentions(term.columns),
        ],
        attributes={words.RELATIONSHIPS: exact},
        links=links,
    )
