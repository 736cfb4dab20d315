"""Sources, tables and lineage as items. Nothing here connects.

An item's body lists its entities, the first of which holds the others. In each, `links` are
relationship attributes, and an attribute that is None is one that the model does not state.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.classifications import Classified, classified
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Column, Edge, Signal, Snapshot, Source, Table
from provisa_dagster.standards import facts

_LONGEST_DOCUMENT_BYTES = 32_000  # HBase and Solr cannot index a value of 32 KiB
_TOO_LONG = "the catalog holds at most 32 KB in `userDescription`, so that leaves out its "


def items(snapshot: Snapshot, names: Names) -> Iterator[Item | Skipped]:
    for source in snapshot.sources:
        yield from _source_items(snapshot, source, names)
    for table in snapshot.tables:
        yield from _table_items(snapshot, table, names)
        if table.kind != "table":
            yield from _lineage_items(snapshot, table, names)


def reference(type_name: str, qualified_name: str) -> Body:
    return {"typeName": type_name, "uniqueAttributes": {"qualifiedName": qualified_name}}


def _entity(
    type_name: str,
    qualified_name: str,
    attributes: Body,
    links: Body,
    classifications: Classified | None = None,
) -> Body:
    return {
        "typeName": type_name,
        "attributes": {"qualifiedName": qualified_name}
        | {name: None if value == "" else value for name, value in attributes.items()},
        "links": links,
        "classifications": classifications or {},
    }


def _item(
    kind: str,
    entities: list[Body],
    asset: str,
    named: Iterable[str],
    needs: Iterable[str],
    lock: str,
) -> Item:
    types = {name for entity in entities for name in entity["classifications"]}
    return Item(
        kinds.key(kind, entities[0]["attributes"]["qualifiedName"]),
        kind,
        {"entities": entities},
        asset,
        frozenset(named),
        needs=tuple(dict.fromkeys(needs)),
        after=tuple(kinds.key(kinds.CLASSIFICATION, name) for name in sorted(types)),
        locks=(lock,),
    )


def _document(**parts: object) -> tuple[str, list[str]]:
    """What Atlas has no attribute for, as JSON, and the names of the parts that did not fit."""
    kept, left_out = facts.stated(**{k: v for k, v in parts.items() if v != {}}), []
    while len((text := json.dumps(kept, ensure_ascii=False)).encode()) > _LONGEST_DOCUMENT_BYTES:
        left_out.append(max(kept, key=lambda name: len(json.dumps(kept[name]))))
        del kept[left_out[-1]]
    return text, left_out


def _source_items(snapshot: Snapshot, source: Source, names: Names) -> Iterator[Item]:
    name = names.source(source.id)
    attributes = {"name": source.id, "description": source.description}
    instance = _entity(
        kinds.INSTANCE_TYPE,
        name,
        attributes | {"rdbms_type": source.type, "userDescription": _document(uri=source.uri)[0]},
        {},
        classified(snapshot, source.tags, ()),
    )
    database = _entity(
        kinds.DATABASE_TYPE, name, attributes, {"instance": reference(kinds.INSTANCE_TYPE, name)}
    )
    named = [mentions.source(source.id)]
    tags = [mentions.tag(tag.id) for tag in source.tags]
    yield _item(kinds.SOURCE, [instance], source.id, named + tags, [], name)
    yield _item(kinds.DATABASE, [database], source.id, named, [kinds.key(kinds.SOURCE, name)], name)


def _table_items(snapshot: Snapshot, table: Table, names: Names) -> Iterator[Item | Skipped]:
    signals: dict[str | None, list[Signal]] = {}
    for signal in snapshot.signals_by_table.get(table.name, ()):
        signals.setdefault(signal.column, []).append(signal)
    relationships = [
        facts.relationship_facts(each)
        for each in snapshot.relationships_by_source.get(table.name, ())
    ]
    document, left_out = _document(
        uri=table.uri,
        freshnessSeconds=table.freshness_seconds,
        domain=facts.domain_facts(snapshot, table),
        product=facts.product_facts(snapshot, table),
        relationships=relationships,
    )
    yield from (Skipped(table.name, _TOO_LONG + part) for part in left_out)
    attributes = {
        "name": table.table,
        "displayName": table.alias,
        "description": table.description,
        "owner": snapshot.domain_named[table.domain].steward,
        "name_path": table.name,
        "type": table.kind.upper(),
        "userDescription": document,
    }
    database = names.source(table.source)
    entities = [
        _entity(
            kinds.TABLE_TYPE,
            names.table(table),
            attributes,
            {"db": reference(kinds.DATABASE_TYPE, database)},
            classified(snapshot, table.tags, signals.get(None, ())),
        )
    ]
    for column in table.columns:
        document, left_out = _document(
            uri=column.uri, parts=[facts.part_facts(part) for part in column.parts]
        )
        yield from (Skipped(f"{table.name}.{column.name}", _TOO_LONG + part) for part in left_out)
        held = classified(snapshot, column.tags, signals.get(column.name, ()))
        entities.append(_column(table, column, names, document, held))
    if table.owners:
        entities[0]["owners"] = [person.handle for person in table.owners]
    if table.locked:
        entities = [each | {"locked": True} for each in entities]
    named = _mentioned(table).union(*map(facts.mentioned_by_relationship, relationships))
    needs = [kinds.key(kinds.DATABASE, database)]
    yield _item(kinds.TABLE, entities, table.name, named, needs, database)


def _column(table: Table, column: Column, names: Names, document: str, held: Classified) -> Body:
    attributes = {
        "name": column.name,
        "displayName": column.alias,
        "description": column.description,
        "data_type": column.data_type,
        "isPrimaryKey": column.primary_key,
        # Left out, it would read as false, a promise that the model does not make.
        "isNullable": not column.primary_key,
        "userDescription": document,
    }
    links = {"table": reference(kinds.TABLE_TYPE, names.table(table))}
    return _entity(kinds.COLUMN_TYPE, names.column(table, column.name), attributes, links, held)


def _mentioned(table: Table) -> frozenset[str]:
    tags = (*table.tags, *(tag for column in table.columns for tag in column.tags))
    return mentions.table_with_columns(table.name, (each.name for each in table.columns)).union(
        [mentions.source(table.source), mentions.domain(table.domain)],
        [mentions.product(table.product)] if table.product else [],
        (mentions.tag(tag.id) for tag in tags),
    )


def _lineage_items(snapshot: Snapshot, view: Table, names: Names) -> Iterator[Item]:
    """A Process names no table or column but through its links: see `Names.process`."""

    def process(kind: str, title: str, edges: Sequence[Edge], ends: list[Body]) -> Item:
        output, *inputs = ends
        name = names.process(kind, output["uniqueAttributes"]["qualifiedName"])
        attributes = {"name": title, "description": _functions(edges)}
        links = {"inputs": inputs, "outputs": [output]}
        read = (each for edge in edges for each in (edge.source, edge.target))
        columns = [mentions.column(each.table, each.column) for each in read]
        tables = [view.name, *(edge.source.table for edge in edges)]
        return _item(
            kind,
            [_entity(kinds.PROCESS_TYPE, name, attributes, links)],
            view.name,
            [*map(mentions.table, tables), *(columns if kind == kinds.COLUMN_LINEAGE else ())],
            (kinds.key(kinds.TABLE, names.table(snapshot.table_named[each])) for each in tables),
            kinds.LINEAGE,  # a Process touches tables of any database
        )

    edges = snapshot.edges_by_view.get(view.name, ())
    tables = [
        reference(kinds.TABLE_TYPE, names.table(snapshot.table_named[each]))
        for each in dict.fromkeys([view.name, *(edge.source.table for edge in edges)])
    ]
    yield process(kinds.LINEAGE, view.kind.replace("_", " "), edges, tables)
    by_column: dict[str, list[Edge]] = {}
    for edge in edges:
        by_column.setdefault(edge.target.column, []).append(edge)
    for into in by_column.values():
        columns = [
            reference(kinds.COLUMN_TYPE, names.column(snapshot.table_named[end.table], end.column))
            for end in (into[0].target, *dict.fromkeys(edge.source for edge in into))
        ]
        yield process(kinds.COLUMN_LINEAGE, _functions(into) or "copy", into, columns)


def _functions(edges: Iterable[Edge]) -> str:
    return ", ".join(dict.fromkeys(name for edge in edges for name in edge.transforms))
