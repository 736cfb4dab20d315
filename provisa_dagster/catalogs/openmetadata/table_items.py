"""Each table as items: itself, its contract, and one lineage edge for each table it reads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.column_types import column_type
from provisa_dagster.catalogs.openmetadata.contract_form import importable
from provisa_dagster.catalogs.openmetadata.entity_item import (
    container_keys,
    domain_key,
    product_key,
    tag_key,
)
from provisa_dagster.catalogs.openmetadata.glossary_items import term_key
from provisa_dagster.catalogs.openmetadata.names import Naming, link_key, spell
from provisa_dagster.catalogs.openmetadata.owners import addresses
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Column, Edge, Part, Snapshot, Table, Tag
from provisa_dagster.standards.bitol import distinct, stated
from provisa_dagster.standards.facts import (
    mentioned_by_relationship,
    relationship_facts,
    signal_facts,
)
from provisa_dagster.standards.odcs import contract_document

_TABLE_TYPES = {"table": "Regular", "view": "View", "materialized_view": "MaterializedView"}

Terms = Mapping[str | None, Sequence[str]]
"""The names of the terms assigned to each column, with the table's own under None."""


def table_items(snapshot: Snapshot, naming: Naming) -> Iterator[Item]:
    terms: dict[str, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for term in snapshot.terms:
        for name in term.tables:
            terms[name][None].append(term.name)
        for each in term.columns:
            terms[each.table][each.column].append(term.name)
    for table in snapshot.tables:
        item = _table(snapshot, table, terms.get(table.name, {}), naming)
        yield item
        if product := snapshot.product_named.get(table.product or ""):
            yield Item(
                link_key(names.CONTRACT, item.key),
                names.CONTRACT,
                importable(contract_document(snapshot, product, table)),
                table.name,
                _own_mentions(table) | {mentions.product(product.id)},
                needs=(item.key,),
            )
        upstream: dict[str, list[Edge]] = defaultdict(list)
        for edge in snapshot.edges_by_view.get(table.name, ()):
            upstream[edge.source.table].append(edge)
        for name, edges in upstream.items():
            yield _edge(snapshot.table_named[name], table, edges, naming)


def _table(snapshot: Snapshot, table: Table, terms: Terms, naming: Naming) -> Item:
    tagged: dict[str | None, Sequence[Tag]] = {None: table.tags}
    tagged.update((column.name, column.tags) for column in table.columns)
    labels = {
        name: [*(tag_key(tag, naming) for tag in tags), *map(term_key, terms.get(name, ()))]
        for name, tags in tagged.items()
    }
    for signal in snapshot.signals_by_table.get(table.name, ()):
        labels[signal.column].append(names.key_of(names.TAG, naming.signals, signal.signal))
    relationships = [*map(relationship_facts, snapshot.relationships_by_source.get(table.name, ()))]
    key = naming.table_key(table)
    kind = names.kind_in(key)
    body = stated(
        table=table.name,
        tableType=_TABLE_TYPES[table.kind],
        displayName=table.alias,
        description=table.description,
        locked=table.locked or None,
        owners=addresses(table.owners),
        labels=distinct(labels[None]),
        columns=[_field(each, each.data_type, labels[each.name]) for each in table.columns],
        primaryKey=[spell(column.name) for column in table.columns if column.primary_key],
        domain=domain_key(snapshot, table.domain, naming),
        product=table.product and product_key(table.product, naming),
        provisaGovernance=_governance(snapshot, table, tagged),
        provisaRelationships=relationships,
    )
    named = {
        *_own_mentions(table),
        mentions.domain(table.domain),
        *([mentions.product(table.product)] if table.product else []),
        *(mentions.term(name) for assigned in terms.values() for name in assigned),
        *(mention for each in relationships for mention in mentioned_by_relationship(each)),
    }
    path = names.names_in(names.fqn_in(key))
    earlier = [body["domain"], body.get("product"), *(k for each in labels.values() for k in each)]
    needs = container_keys(kind, path) if kind == names.TABLE else ()
    after = tuple(distinct(filter(None, earlier)))
    return Item(key, kind, body, table.name, frozenset(named), needs, after)


def _own_mentions(table: Table) -> frozenset[str]:
    tags = (*table.tags, *(tag for column in table.columns for tag in column.tags))
    named = mentions.table_with_columns(table.name, (column.name for column in table.columns))
    return named | {mentions.tag(tag.id) for tag in tags}


def _field(field: Column | Part, data_type: str | None, labels: Sequence[str] = ()) -> Body:
    return stated(
        name=spell(field.name),
        **column_type(data_type),
        displayName=field.alias,
        description=field.description,
        labels=distinct(labels),
        children=[_field(part, part.type) for part in field.parts],
    )


def _governance(
    snapshot: Snapshot, table: Table, tagged: Mapping[str | None, Sequence[Tag]]
) -> Body:
    """What a label cannot say, since OpenMetadata never changes one that is already applied."""
    signals = [signal_facts(each) for each in snapshot.signals_by_table.get(table.name, ())]
    tags = [
        stated(tag=tag.label, column=column, reason=tag.reason, expiresOn=tag.expires_on)
        for column, assigned in tagged.items()
        for tag in assigned
        if tag.reason or tag.expires_on
    ]
    return stated(uri=table.uri, signals=signals, tags=tags)


def _edge(source: Table, view: Table, edges: Sequence[Edge], naming: Naming) -> Item:
    ends = (naming.table_key(source), naming.table_key(view))
    columns = [
        [spell(edge.source.column), spell(edge.target.column), ", ".join(edge.transforms)]
        for edge in edges
    ]
    named = mentions.table_with_columns(source.name, (edge.source.column for edge in edges))
    named |= mentions.table_with_columns(view.name, (edge.target.column for edge in edges))
    key = link_key(names.LINEAGE, *ends)
    return Item(key, names.LINEAGE, {"columns": columns}, view.name, named, needs=ends)
