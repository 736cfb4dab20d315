"""A snapshot as items: here the containers, tags, domains and products. Nothing here connects.

A body refers to another item by its key. Its `create` is what only the first PUT says.
"""

from collections.abc import Iterator

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.assertion_items import assertion_items
from provisa_dagster.catalogs.openmetadata.entity_item import (
    domain_key,
    entity_item,
    product_key,
    tag_key,
)
from provisa_dagster.catalogs.openmetadata.glossary_items import glossary_items
from provisa_dagster.catalogs.openmetadata.names import Naming, fqn, spell
from provisa_dagster.catalogs.openmetadata.owners import addresses
from provisa_dagster.catalogs.openmetadata.table_items import table_items
from provisa_dagster.catalogs.protocol import Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Domain, Person, Product, Snapshot, Source, Tag

_SIGNALS = {
    "masked": "Some roles are served this column masked.",
    "rls_restricted": "Some roles are served only some of this table's rows.",
    "visibility_restricted": "Some roles are not served this.",
}


def items(snapshot: Snapshot, naming: Naming) -> Iterator[Item | Skipped]:
    yield from _classifications(snapshot, naming)
    for source in snapshot.sources:
        if source.id not in naming.attach:
            yield from _service_and_database(source, naming)
    for table in {(table.source, table.schema): table for table in snapshot.tables}.values():
        if table.source not in naming.attach:
            path = naming.schema(table)
            of = mentions.schema(table.source, table.schema)
            yield entity_item(names.SCHEMA, path, of, create={"database": fqn(*path[:2])})
    yield from (_domain(snapshot, domain, naming) for domain in snapshot.domains)
    yield from (_product(snapshot, product, naming) for product in snapshot.products)
    yield from glossary_items(snapshot, naming)
    yield from table_items(snapshot, naming)
    yield from assertion_items(snapshot, naming)


def _classifications(snapshot: Snapshot, naming: Naming) -> Iterator[Item]:
    signals = dict.fromkeys(signal.signal for signal in snapshot.signals)
    definitions = {tag.id: tag.description for tag in snapshot.tags}
    tags = {tag.label: tag.id for tag in _assigned_tags(snapshot)}
    for name, used, text in (
        (naming.signals, signals, "Which rules govern a table or a column."),
        (naming.tags, tags, "The tags of the governed model."),
    ):
        if used:
            create = {"mutuallyExclusive": False}
            yield entity_item(names.CLASSIFICATION, [name], text=text, create=create)
    for signal in signals:
        create_in = {"classification": fqn(naming.signals)}
        path = [naming.signals, signal]
        yield entity_item(names.TAG, path, text=_SIGNALS[signal], create=create_in)
    for label, tag_id in tags.items():
        yield entity_item(
            names.TAG,
            [naming.tags, spell(label)],
            mentions.tag(tag_id),
            text=definitions.get(tag_id, ""),
            create={"classification": fqn(naming.tags)},
        )


def _assigned_tags(snapshot: Snapshot) -> Iterator[Tag]:
    for source in snapshot.sources:
        yield from source.tags
    for product in snapshot.products:
        yield from product.tags
    for table in snapshot.tables:
        yield from table.tags
        yield from (tag for column in table.columns for tag in column.tags)


def _service_and_database(source: Source, naming: Naming) -> Iterator[Item]:
    service, of = naming.own(source.id), mentions.source(source.id)
    yield entity_item(
        names.SERVICE,
        [service],
        of,
        text=source.description,
        create={"serviceType": "CustomDatabase"},  # any other type invites a connection
        labels=[tag_key(tag, naming) for tag in source.tags],
        also=[mentions.tag(tag.id) for tag in source.tags],
    )
    path = [service, spell(source.id)]
    yield entity_item(names.DATABASE, path, of, create={"service": fqn(service)})


def _domain(snapshot: Snapshot, domain: Domain, naming: Naming) -> Item:
    path = names.names_in(names.fqn_in(domain_key(snapshot, domain.id, naming)))
    stewards = domain.stewards or ([Person(domain.steward)] if domain.steward else [])
    return entity_item(
        names.DOMAIN,
        path,
        mentions.domain(domain.id),
        text=domain.description,
        create={"domainType": "Aggregate", **({"parent": fqn(*path[:-1])} if path[1:] else {})},
        displayName=domain.id,
        owners=addresses(stewards),
    )


def _product(snapshot: Snapshot, product: Product, naming: Naming) -> Item:
    facts = {
        "Limitations": product.limitations,
        "Usage": product.usage,
        "Service level": product.sla,
        "Support": product.support,
        "Contact": product.support_contact,
        "Owner role": product.owner_role,
        "Team role": product.team_role,
        "Version": product.version,
        "Status": product.status,
        **product.custom_properties,
        "Documentation": product.documentation_url,
    }
    lines = [f"**{name}:** {value}" for name, value in facts.items() if value not in (None, "")]
    return entity_item(
        names.PRODUCT,
        names.names_in(names.fqn_in(product_key(product.id, naming))),
        mentions.product(product.id),
        text="\n\n".join(filter(None, [product.purpose, *lines])),
        displayName=product.name,
        owners=addresses(product.owners),
        domain=domain_key(snapshot, product.domain, naming),
        labels=[tag_key(tag, naming) for tag in product.tags],
        also=[mentions.domain(product.domain), *(mentions.tag(tag.id) for tag in product.tags)],
    )
