"""The connection and all beneath it as items. Nothing here connects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.atlan import kinds, tags
from provisa_dagster.catalogs.atlan.asset_item import addresses, asset_item, stewards_of
from provisa_dagster.catalogs.atlan.descriptions import (
    described,
    labelled,
    of_parts,
    of_signals,
    of_tags,
)
from provisa_dagster.catalogs.atlan.names import CONNECTOR, Names
from provisa_dagster.catalogs.atlas.kinds import key
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import ColumnName, Edge, Signal, Snapshot, Source, Table
from provisa_dagster.standards import facts


def items(snapshot: Snapshot, names: Names) -> Iterator[Item]:
    mapping = _Mapping(snapshot, names)
    yield mapping.connection()
    yield from map(mapping.source, snapshot.sources)
    for source, schema in dict.fromkeys((each.source, each.schema) for each in snapshot.tables):
        yield mapping.schema(source, schema)
    for table in snapshot.tables:
        yield mapping.table(table)
        yield from mapping.columns(table)
        if edges := snapshot.edges_by_view.get(table.name):
            yield from mapping.lineage(table, edges)


class _Mapping:
    def __init__(self, snapshot: Snapshot, names: Names) -> None:
        self._snapshot = snapshot
        self._names = names
        self._connection = key(kinds.CONNECTION, names.connection)
        self._terms: dict[str | ColumnName, list[str]] = defaultdict(list)
        self._signals: dict[tuple[str, str | None], list[Signal]] = defaultdict(list)
        self._points_at: dict[ColumnName, ColumnName] = {}
        for term in snapshot.terms:
            for table_name in term.tables:
                self._terms[table_name].append(term.name)
            for column in term.columns:
                self._terms[column].append(term.name)
        for signal in snapshot.signals:
            self._signals[signal.table, signal.column].append(signal)
        for each in snapshot.relationships:
            if each.kind == "direct" and each.target and each.cardinality.endswith("-to-one"):
                for own, other in zip(each.source_columns, each.target_columns, strict=False):
                    target = ColumnName(each.target, other)
                    self._points_at.setdefault(ColumnName(each.source, own), target)

    def connection(self) -> Item:
        attributes = {"name": self._names.title, "connectorName": CONNECTOR, "category": "database"}
        return asset_item(self._connection, self._names.title, attributes)

    def source(self, source: Source) -> Item:
        lines = labelled({"Type": source.type})
        attributes = {
            "name": source.id,
            "description": described(
                source.description, lines, of_tags(self._snapshot, source.tags)
            ),
            "assetSourceId": source.uri,
        }
        return asset_item(
            key(kinds.SOURCE, self._names.path(source.id)),
            source.id,
            attributes | self._within(),
            identity=[mentions.source(source.id)],
            parent=self._connection,
            tags=tags.named(source.tags),
        )

    def schema(self, source: str, schema: str) -> Item:
        database = key(kinds.SOURCE, self._names.path(source))
        return asset_item(
            key(kinds.SCHEMA, self._names.path(source, schema)),
            f"{source}.{schema}",
            {"name": schema} | self._within(database=source),
            identity=[mentions.source(source), mentions.schema(source, schema)],
            parent=database,
            links={"database": database},
        )

    def table(self, table: Table) -> Item:
        signals = self._signals[table.name, None]
        joins = self._snapshot.relationships_by_source.get(table.name, ())
        relationships = [facts.relationship_facts(each) for each in joins]
        kind = "materialized view" if table.kind == "materialized_view" else None
        description = described(
            table.description,
            labelled({"Kind": kind, "Freshness in seconds": table.freshness_seconds}),
            of_signals(signals),
            of_tags(self._snapshot, table.tags),
            *(labelled({"Relationship": each}) for each in relationships),
        )
        attributes = {
            "name": table.table,
            "displayName": table.alias,
            "description": description,
            "assetSourceId": table.uri,
            "columnCount": len(table.columns),
        }
        schema = key(kinds.SCHEMA, self._names.path(table.source, table.schema))
        return asset_item(
            self._names.table_key(table),
            table.name,
            attributes | self._within(database=table.source, schema=table.schema),
            identity=[mentions.table(table.name)],
            also_mentions=set().union(*map(facts.mentioned_by_relationship, relationships)),
            parent=schema,
            links={"atlanSchema": schema},
            terms=self._terms[table.name],
            tags=tags.named(table.tags, signals),
            owners=addresses(table.owners),
            default_owners=stewards_of(self._snapshot.domain_named[table.domain]),
            domain=table.domain,
            locked=table.locked,
        )

    def columns(self, table: Table) -> Iterator[Item]:
        holder = kinds.TABLE if table.kind == "table" else kinds.VIEW
        within = self._within(database=table.source, schema=table.schema, **{holder: table.table})
        parent = self._names.table_key(table)
        for order, column in enumerate(table.columns, 1):
            name = ColumnName(table.name, column.name)
            signals = self._signals[table.name, column.name]
            target = self._points_at.get(name, name)
            lines = (
                of_signals(signals),
                of_tags(self._snapshot, column.tags),
                of_parts(column.parts),
            )
            attributes = {
                "name": column.name,
                "displayName": column.alias,
                "description": described(column.description, *lines),
                "assetSourceId": column.uri,
                "dataType": column.data_type,
                "order": order,
                "isPrimary": column.primary_key,
                # Left out, it would read as false, a promise that the model does not make.
                "isNullable": not column.primary_key,
                "isForeign": target != name or None,
            }
            yield asset_item(
                self._column_key(name),
                table.name,
                attributes | within,
                identity=_mentions(name),
                also_mentions=_mentions(target),
                parent=parent,
                links={holder: parent},
                optional_links={}
                if target == name
                else {"foreignKeyFrom": self._column_key(target)},
                terms=self._terms[name],
                tags=tags.named(column.tags, signals),
                locked=table.locked,
            )

    def lineage(self, view: Table, edges: Sequence[Edge]) -> Iterator[Item]:
        names, table_named = self._names, self._snapshot.table_named
        read = list(dict.fromkeys(edge.source.table for edge in edges))
        process = key(kinds.LINEAGE, names.process(names.table(view)))
        yield asset_item(
            process,
            view.name,
            self._process(view.name, edges),
            identity=[mentions.table(view.name)],
            also_mentions=map(mentions.table, read),
            parent=names.table_key(view),
            links={
                "inputs": [names.table_key(table_named[each]) for each in read],
                "outputs": [names.table_key(view)],
            },
        )
        by_column: dict[ColumnName, list[Edge]] = defaultdict(list)
        for edge in edges:
            by_column[edge.target].append(edge)
        for target, into in by_column.items():
            sources = list(dict.fromkeys(edge.source for edge in into))
            yield asset_item(
                key(kinds.COLUMN_LINEAGE, names.process(names.column(view, target.column))),
                view.name,
                self._process(f"{view.name}.{target.column}", into),
                identity=_mentions(target),
                also_mentions=set().union(*map(_mentions, sources)),
                parent=process,
                links={
                    "process": process,
                    "inputs": [self._column_key(each) for each in sources],
                    "outputs": [self._column_key(target)],
                },
            )

    def _process(self, name: str, edges: Sequence[Edge]) -> Body:
        functions = dict.fromkeys(each for edge in edges for each in edge.transforms)
        return {"name": name, "description": ", ".join(functions)} | self._within()

    def _column_key(self, name: ColumnName) -> str:
        return self._names.column_key(self._snapshot.table_named[name.table], name.column)

    def _within(self, **levels: str) -> Body:
        """Atlan's filters and breadcrumbs read an asset's ancestors from the asset itself."""
        attributes = {"connectorName": CONNECTOR, "connectionQualifiedName": self._names.connection}
        path: list[str] = []
        for level, name in levels.items():
            path.append(name)
            attributes |= {f"{level}Name": name, f"{level}QualifiedName": self._names.path(*path)}
        return attributes


def _mentions(name: ColumnName) -> frozenset[str]:
    return mentions.table_with_columns(name.table, [name.column])
