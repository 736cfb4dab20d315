"""Each table of a snapshot as a dataset of ours, or as annotations on an ingested one."""

from collections.abc import Iterable, Iterator

from provisa_dagster.catalogs.datahub import kinds, shapes, urns
from provisa_dagster.catalogs.datahub.shapes import stated
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Column, Part, Relationship, Signal, Snapshot, Table
from provisa_dagster.standards.sql_types import Family, parse_sql_type

_TYPES: dict[Family, str] = {
    "text": "String", "uuid": "String", "binary": "Bytes", "boolean": "Boolean",
    "integer": "Number", "decimal": "Number", "float": "Number",
    "date": "Date", "time": "Time", "timestamp": "Time", "interval": "Time",
    "json": "Record", "struct": "Record", "map": "Map", "array": "Array", "unknown": "Null",
}  # fmt: skip
_SUBTYPES = {"table": "Table", "view": "View", "materialized_view": "Materialized View"}


def schema_metadata(name: str, platform: str, fields: list[Body]) -> Body:
    return {
        "schemaName": name,
        "platform": platform,
        "version": 0,
        "hash": "",
        "platformSchema": {"com.linkedin.schema.OtherSchema": {"rawSchema": ""}},
        "fields": fields,
    }


class Datasets:
    def __init__(self, snapshot: Snapshot, names: urns.Urns) -> None:
        self._snapshot = snapshot
        self._names = names
        self.urn_of = {name: names.dataset_of(snapshot, name) for name in snapshot.table_named}
        self._signals: dict[tuple[str, str | None], list[Signal]] = {}
        for signal in snapshot.signals:
            self._signals.setdefault((signal.table, signal.column), []).append(signal)
        self._terms: dict[str, dict[str | None, list[str]]] = {}
        for term in snapshot.terms:
            on_columns = ((each.table, each.column) for each in term.columns)
            for table, column in (*((name, None) for name in term.tables), *on_columns):
                self._terms.setdefault(table, {}).setdefault(column, []).append(term.name)

    def attached_among(self, tables: Iterable[str]) -> list[str]:
        """The URNs that must be looked up in the catalog before they are written."""
        named = self._snapshot.table_named
        return sorted({self.urn_of[t] for t in tables if named[t].source in self._names.attach})

    def item(self, table: Table) -> Item:
        attached = table.source in self._names.attach
        aspects = stated(
            **(self._editable_aspects(table) if attached else self._own_aspects(table)),
            **self._labels(table, None, table),
            upstreamLineage=self._lineage(table),
        )
        joins = [] if attached else self._relationships(table)
        named = frozenset((*self._mentions(table), *_mentioned_in(joins)))
        urn = self.urn_of[table.name]
        lookups = self.attached_among(mentions.tables_in(named))
        return Item(
            key=urn,
            kind=kinds.ATTACHED if attached else kinds.TABLE,
            body=stated(
                urn=urn,
                aspects=aspects,
                attached=lookups,
                owners=[person.handle for person in table.owners],
                locked=table.locked or None,
            ),
            asset=table.name,
            mentions=named,
            after=tuple(dict.fromkeys(self._definitions(table))),
        )

    def _editable_aspects(self, table: Table) -> Body:
        fields = [
            {"fieldPath": column.name, **said}
            for column in table.columns
            if (said := self._said_of(table, column)) or table.locked
        ]
        return {
            "editableDatasetProperties": stated(description=table.description),
            "editableSchemaMetadata": stated(editableSchemaFieldInfo=fields),
        }

    def _own_aspects(self, table: Table) -> Body:
        domain = self._snapshot.domain_named[table.domain]
        owners = shapes.owners("DATA_STEWARD", domain.steward, domain.stewards)
        if product := self._snapshot.product_named.get(table.product or ""):
            owners += shapes.owners("BUSINESS_OWNER", product.owner_role, product.owners)
        return {
            "datasetProperties": self._properties(table),
            "schemaMetadata": self._schema(table),
            "subTypes": {"typeNames": [_SUBTYPES[table.kind]]},
            "status": shapes.LIVE,
            "ownership": stated(owners=owners),
            "domains": {"domains": [self._names.domain(table.domain)]},
        }

    def _properties(self, table: Table) -> Body:
        signals = self._snapshot.signals_by_table.get(table.name, ())
        return stated(
            name=table.business_name,
            qualifiedName=table.name,
            description=table.description,
            customProperties=shapes.properties(
                Uri=table.uri,
                Source=shapes.facts(self._snapshot.source_named[table.source]),
                FreshnessSeconds=table.freshness_seconds,
                Signals=[shapes.facts(signal) for signal in signals],
                Relationships=[shapes.facts(each) for each in self._relationships(table)],
            ),
        )

    def _schema(self, table: Table) -> Body:
        fields = {
            column.name: _field(column.name, column.data_type, column.alias)
            | stated(isPartOfKey=column.primary_key or None)
            | self._said_of(table, column)
            for column in table.columns
        }
        for column in table.columns:
            for part in _part_fields(column.name, column.parts):
                while part["fieldPath"] in fields:  # a column may be named `payload.city` too
                    part["fieldPath"] += "_"
                fields[part["fieldPath"]] = part
        platform = self._names.platform(self._snapshot.source_named[table.source].type)
        return schema_metadata(table.name, platform, list(fields.values())) | stated(
            primaryKeys=[column.name for column in table.columns if column.primary_key],
            foreignKeys=[
                self._foreign_key(each, each.target)
                for each in self._relationships(table)
                if each.kind == "direct" and each.target
            ],
        )

    def _foreign_key(self, join: Relationship, target: str) -> Body:
        return {
            "name": join.id,
            "foreignDataset": self.urn_of[target],
            "sourceFields": [self._column(join.source, name) for name in join.source_columns],
            "foreignFields": [self._column(target, name) for name in join.target_columns],
        }

    def _said_of(self, table: Table, column: Column) -> Body:
        return stated(description=column.description, **self._labels(table, column.name, column))

    def _labels(self, table: Table, column: str | None, tagged: Table | Column) -> Body:
        signals = self._signals.get((table.name, column), ())
        terms = self._terms.get(table.name, {}).get(column, ())
        return {
            "globalTags": shapes.global_tags(self._names, tagged.tags, signals),
            "glossaryTerms": stated(terms=[{"urn": self._names.term(name)} for name in terms]),
        }

    def _lineage(self, view: Table) -> Body:
        edges = self._snapshot.edges_by_view.get(view.name, ())
        how = "VIEW" if view.kind == "view" else "TRANSFORMED"
        upstreams = dict.fromkeys(self.urn_of[edge.source.table] for edge in edges)
        return stated(
            upstreams=[{"dataset": urn, "type": how} for urn in upstreams],
            fineGrainedLineages=[
                {
                    "upstreamType": "FIELD_SET",
                    "upstreams": [self._column(edge.source.table, edge.source.column)],
                    "downstreamType": "FIELD",
                    "downstreams": [self._column(view.name, edge.target.column)],
                    "transformOperation": ", ".join(edge.transforms) or "IDENTITY",
                }
                for edge in edges
            ],
        )

    def _column(self, table: str, name: str) -> str:
        return urns.field(self.urn_of[table], name)

    def _relationships(self, table: Table) -> list[Relationship]:
        return self._snapshot.relationships_by_source.get(table.name, [])

    def _terms_on(self, table: Table) -> list[str]:
        return [name for names in self._terms.get(table.name, {}).values() for name in names]

    def _definitions(self, table: Table) -> Iterator[str]:
        yield self._names.domain(table.domain)
        yield from map(self._names.tag, _tags_on(table))
        yield from map(self._names.term, self._terms_on(table))
        for signal in self._snapshot.signals_by_table.get(table.name, ()):
            yield self._names.signal(signal.signal)

    def _mentions(self, table: Table) -> Iterator[str]:
        yield from mentions.table_with_columns(table.name, (each.name for each in table.columns))
        yield mentions.source(table.source)
        yield mentions.schema(table.source, table.schema)
        yield mentions.domain(table.domain)
        yield from map(mentions.tag, _tags_on(table))
        yield from map(mentions.term, self._terms_on(table))
        for edge in self._snapshot.edges_by_view.get(table.name, ()):
            yield from mentions.table_with_columns(edge.source.table, [edge.source.column])


def _tags_on(table: Table) -> list[str]:
    on_columns = (tag for column in table.columns for tag in column.tags)
    return [tag.id for tag in (*table.tags, *on_columns)]


def _mentioned_in(joins: Iterable[Relationship]) -> Iterator[str]:
    for join in joins:
        yield mentions.relationship(join.id)
        if join.target:
            yield from mentions.table_with_columns(join.target, join.target_columns)
        if via := join.via:
            columns = (*via.source_columns, *via.target_columns, via.type_column)
            yield from mentions.table_with_columns(via.table, filter(None, columns))


def _field(path: str, data_type: str | None, alias: str | None) -> Body:
    family = _TYPES[parse_sql_type(data_type).family]
    return stated(
        fieldPath=path,
        nativeDataType=data_type or "unknown",
        type={"type": {f"com.linkedin.schema.{family}Type": {}}},
        label=alias,
    )


def _part_fields(parent: str, parts: Iterable[Part]) -> Iterator[Body]:
    for part in parts:
        path = f"{parent}.{part.name}"
        more = stated(description=part.description, jsonProps='{"provisaPart": true}')
        yield _field(path, part.type, part.alias) | more
        yield from _part_fields(path, part.parts)
