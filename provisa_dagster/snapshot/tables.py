"""Published tables, with their columns, and the relationships among them."""

import re

from provisa_dagster.model import types as governed
from provisa_dagster.names import uris
from provisa_dagster.snapshot.addresses import address
from provisa_dagster.snapshot.groupings import People
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.sharing import Limits, Sharing
from provisa_dagster.snapshot.tags import Tags
from provisa_dagster.snapshot.types import Column, Junction, Part, Relationship, Table, Tag

_NEVER_EXPIRES = -1


def published_table(
    scope: Scope,
    table: governed.Table,
    product: str | None,
    tags: Tags,
    sharing: Sharing,
    people: People,
) -> Table:
    uri = _uri(scope.model, table)
    limits = sharing.limits(table)
    whole_key = scope.publishes(table.name, (c.name for c in table.columns if c.primary_key))
    columns = tuple(
        _column(scope, column, uri, whole_key, tags.take("column", table.name, column.name), limits)
        for column in scope.published[table.name].values()
    )
    ttl = table.cache_ttl
    ttl = scope.model.sources[table.source].cache_ttl if ttl is None else ttl
    return Table(
        name=table.name,
        uri=uri,
        source=table.source,
        schema=table.schema,
        table=table.table,
        domain=table.domain,
        columns=columns,
        kind=("materialized_view" if table.materialize else "view") if table.is_view else "table",
        alias=table.alias,
        description=table.description,
        product=product,
        freshness_seconds=None if ttl == _NEVER_EXPIRES else ttl,
        tags=tags.take("table", table.name, derived=table.derived_tags),
        address=address(scope.model, table),
        unshareable=limits.table,
        owners=people.named(table.owners),
    )


def _column(
    scope: Scope,
    column: governed.Column,
    table_uri: str,
    whole_key: bool,
    tags: tuple[Tag, ...],
    limits: Limits,
) -> Column:
    return Column(
        name=column.name,
        uri=uris.column(table_uri, column.alias or column.name),
        data_type=column.data_type and _type(scope, column.data_type, column.parts),
        alias=column.alias,
        description=column.description,
        primary_key=column.primary_key and whole_key,
        tags=tags,
        parts=_parts(scope, column.parts) if column.parts else (),
        unshareable=limits.columns.get(column.name),
    )


def published_relationships(scope: Scope, tags: Tags) -> tuple[Relationship, ...]:
    model = scope.model
    return tuple(
        Relationship(
            id=each.id,
            uri=uris.relationship(_uri(model, model.tables[each.source]), each.alias or each.id),
            kind=each.kind,
            source=each.source,
            source_columns=each.source_columns,
            target=each.target,
            target_columns=each.target_columns,
            cardinality=each.cardinality,
            alias=each.alias,
            owner=each.owner,
            version=each.version,
            needs_review=each.needs_review,
            via=_junction(each.via) if each.via else None,
            tags=tags.take("relationship", each.id),
        )
        for each in model.relationships
        if _names_only_published(scope, each)
    )


def _names_only_published(scope: Scope, each: governed.Relationship) -> bool:
    via = each.via
    return (
        scope.publishes(each.source, each.source_columns)
        and (each.target is None or scope.publishes(each.target, each.target_columns))
        and (
            via is None
            or scope.publishes(
                via.table, (*via.source_columns, *via.target_columns, via.type_column)
            )
        )
    )


def _junction(via: governed.Junction) -> Junction:
    return Junction(
        via.table, via.source_columns, via.target_columns, via.type_column, via.type_value
    )


def _parts(scope: Scope, parts: tuple[governed.Part, ...]) -> tuple[Part, ...]:
    return tuple(
        Part(p.name, _type(scope, p.type, p.parts), p.alias, p.description, _parts(scope, p.parts))
        for p in parts
        if scope.access.served_parts(scope.role, (p,))
    )


def _type(scope: Scope, written: str, parts: tuple[governed.Part, ...]) -> str:
    """`struct<town text, ssn text>` is cut to `struct` if it could name a withheld part."""
    if parts and scope.access.served_parts(scope.role, parts) != parts:
        return re.split(r"[<({]", written)[0].strip()
    return written


def _uri(model: governed.Model, table: governed.Table) -> str:
    return uris.table(model.org, table.domain, table.business_name)
