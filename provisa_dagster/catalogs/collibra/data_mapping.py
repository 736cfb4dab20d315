"""Sources, schemas, tables, columns, relationships and lineage as items. Pure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from provisa_dagster.catalogs.collibra import items, names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.protocol import Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import (
    ColumnName,
    Edge,
    Relationship,
    Signal,
    Snapshot,
    Source,
    Table,
    Tag,
)


def data_items(snapshot: Snapshot) -> Iterator[Item | Skipped]:
    if snapshot.sources:
        yield items.domain(names.SOURCES, words.TECHNOLOGY, "The sources of governed tables.")
        yield from map(_source, snapshot.sources)
    if snapshot.tables:
        yield items.domain(names.SCHEMAS, words.DICTIONARY, "The schemas of governed tables.")
    for source_id, schema in dict.fromkeys((t.source, t.schema) for t in snapshot.tables):
        yield _schema(source_id, schema, source_id in snapshot.source_named)
    for table in snapshot.tables:
        signals: dict[str | None, list[Signal]] = {}
        for signal in snapshot.signals_by_table.get(table.name, ()):
            signals.setdefault(signal.column, []).append(signal)
        yield _table(table, signals.get(None, []))
        yield from items.unaddressed(table.name, {words.OWNER: table.owners})
        yield from _columns(table, signals)
        if relationships := snapshot.relationships_by_source.get(table.name):
            yield _relationships(table, relationships)
        yield from _lineage(snapshot, table)


def table_key(snapshot: Snapshot, table: str) -> str:
    return names.key("table", names.table(snapshot.table_named[table]))


def column_key(snapshot: Snapshot, column: ColumnName) -> str:
    return names.key("column", names.column(snapshot.table_named[column.table], column.column))


def column_mentions(columns: Iterable[ColumnName]) -> set[str]:
    return {each for c in columns for each in mentions.table_with_columns(c.table, [c.column])}


def _source(source: Source) -> Item:
    details = items.facts({"URI": source.uri, "Type": source.type}, source.tags)
    return items.asset(
        "source",
        names.path(source.id),
        shown_as=source.id,
        reported_as=source.id,
        asset_type=words.DATABASE,
        in_domain=names.SOURCES,
        mentions=[mentions.source(source.id)],
        attributes={words.DESCRIPTION: source.description, words.DETAILS: details},
        tags=_tags(source.tags),
    )


def _schema(source_id: str, schema: str, has_source: bool) -> Item:
    source = names.key("source", names.path(source_id))
    return items.asset(
        "schema",
        names.path(source_id, schema),
        shown_as=schema,
        reported_as=f"{source_id}.{schema}",
        asset_type=words.SCHEMA,
        in_domain=names.SCHEMAS,
        mentions=[mentions.source(source_id), mentions.schema(source_id, schema)],
        links={words.HAS_SCHEMA: [source] if has_source else []},
        parent=source,
    )


def _table(table: Table, signals: Sequence[Signal]) -> Item:
    schema = names.key("schema", names.path(table.source, table.schema))
    details = {
        "URI": table.uri,
        "Kind": table.kind,
        "Alias": table.alias,
        "Freshness in seconds": table.freshness_seconds,
    }
    return items.asset(
        "table",
        names.table(table),
        shown_as=table.business_name,
        reported_as=table.name,
        asset_type=words.TABLE if table.kind == "table" else words.VIEW,
        in_domain=names.table_domain(table.domain),
        mentions=[mentions.table(table.name)],
        attributes={
            words.DESCRIPTION: table.description,
            words.DETAILS: items.facts(details, table.tags),
            words.GOVERNANCE: _governance(signals),
        },
        links={words.CONTAINS_TABLE: [schema]},
        parent=schema,
        tags=_tags(table.tags, signals),
        holders={words.OWNER: table.owners},
        locked=table.locked,
    )


def _columns(table: Table, signals: dict[str | None, list[Signal]]) -> Iterator[Item]:
    parent = names.key("table", names.table(table))
    domain = names.table_domain(table.domain)
    for position, column in enumerate(table.columns, 1):
        own_signals = signals.get(column.name, [])
        details = {
            "URI": column.uri,
            "Alias": column.alias,
            "Primary key": "yes" if column.primary_key else None,
            "Parts": items.json_lines([list(map(asdict, column.parts))]) if column.parts else None,
        }
        yield items.asset(
            "column",
            names.column(table, column.name),
            shown_as=column.alias or column.name,
            reported_as=table.name,
            asset_type=words.COLUMN,
            in_domain=domain,
            mentions=mentions.table_with_columns(table.name, [column.name]),
            attributes={
                words.DESCRIPTION: column.description,
                words.DATA_TYPE: column.data_type,
                words.POSITION: str(position),
                words.DETAILS: items.facts(details, column.tags),
                words.GOVERNANCE: _governance(own_signals),
            },
            links={words.PART_OF_TABLE: [parent]},
            parent=parent,
            needs_parent=True,
            tags=_tags(column.tags, own_signals),
            locked=table.locked,
        )


def _tags(tags: Iterable[Tag], signals: Iterable[Signal] = ()) -> list[str]:
    return [*(names.tag(tag.label) for tag in tags), *(names.signal_tag(s.signal) for s in signals)]


def _governance(signals: Iterable[Signal]) -> str:
    return items.json_lines(
        {
            "signal": signal.signal,
            "ruleId": signal.rule_id,
            "restrictedRoles": signal.restricted_roles,
            "exemptRoles": signal.exempt_roles,
        }
        for signal in signals
    )


def _relationships(table: Table, relationships: Sequence[Relationship]) -> Item:
    named: set[str] = set()
    for each in relationships:
        named.add(mentions.relationship(each.id))
        named |= mentions.table_with_columns(each.source, each.source_columns)
        if each.target:
            named |= mentions.table_with_columns(each.target, each.target_columns)
        if via := each.via:
            columns = (*via.source_columns, *via.target_columns, via.type_column)
            named |= mentions.table_with_columns(via.table, filter(None, columns))
    records = (
        {key: value for key, value in asdict(each).items() if value} for each in relationships
    )
    return items.aspect(
        "relationships",
        names.table(table),
        reported_as=table.name,
        mentions=named,
        attributes={words.RELATIONSHIPS: items.json_lines(records)},
    )


def _lineage(snapshot: Snapshot, view: Table) -> Iterator[Item]:
    edges_into: dict[ColumnName, list[Edge]] = {}
    for edge in snapshot.edges_by_view.get(view.name, ()):
        edges_into.setdefault(edge.target, []).append(edge)
    for target, edges in edges_into.items():
        # A Collibra relation holds no attribute, so the transforms go on the column that they make.
        transforms = (
            f"{edge.source.table}.{edge.source.column}: {', '.join(edge.transforms)}"
            for edge in edges
            if edge.transforms
        )
        yield items.aspect(
            "lineage",
            names.column(view, target.column),
            reported_as=view.name,
            mentions=column_mentions([target, *(edge.source for edge in edges)]),
            attributes={words.TRANSFORMS: "\n".join(transforms)},
            links={words.FEEDS: [column_key(snapshot, edge.source) for edge in edges]},
        )
