"""A product's member table as an Open Data Contract Standard 3.1 contract."""

from collections import defaultdict
from collections.abc import Sequence

from provisa_dagster.snapshot.types import Check, Column, Part, Product, Snapshot, Table
from provisa_dagster.standards import bitol
from provisa_dagster.standards.bitol import Document, stated
from provisa_dagster.standards.sql_types import Family, SqlType, parse_sql_type

_LOGICAL_TYPES: dict[Family, str] = {
    "text": "string",
    "uuid": "string",
    "binary": "string",
    "interval": "string",
    "boolean": "boolean",
    "integer": "integer",
    "decimal": "number",
    "float": "number",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
    "json": "object",
    "struct": "object",
    "map": "object",
    "array": "array",
}


def contract_document(snapshot: Snapshot, product: Product, table: Table) -> Document:
    latency = {"property": "latency", "value": table.freshness_seconds, "unit": "s"}
    return stated(
        apiVersion="v3.1.0",
        kind="DataContract",
        id=bitol.contract_id(table),
        name=table.business_name,
        **bitol.standing(snapshot, product),
        description=bitol.description(product),
        schema=[_table(snapshot, table)],
        slaProperties=[] if table.freshness_seconds is None else [latency],
        team=bitol.team(product),
        support=bitol.support(product),
        customProperties=bitol.custom_properties({"dataProduct": product.uri}),
    )


def _table(snapshot: Snapshot, table: Table) -> Document:
    # Both are by column, with the table's own under None.
    signals: dict[str | None, list[str]] = defaultdict(list)
    for signal in snapshot.signals_by_table.get(table.name, ()):
        signals[signal.column].append(signal.signal)
    checks: dict[str | None, list[Document]] = defaultdict(list)
    for check in snapshot.checks_by_table.get(table.name, ()):
        checks[check.column].append(_check(check))

    on_table = bitol.distinct(signals[None])
    key = [column.name for column in table.columns if column.primary_key]
    return stated(
        name=table.table,
        physicalName=table.name,
        businessName=table.alias,
        logicalType="object",
        physicalType="table" if table.kind == "table" else "view",
        description=table.description,
        tags=bitol.distinct([*on_table, *(tag.label for tag in table.tags)]),
        properties=[
            _column(column, key, [*signals[column.name], *on_table], checks[column.name])
            for column in table.columns
        ],
        quality=checks[None],
    )


def _column(column: Column, key: list[str], signals: list[str], checks: list[Document]) -> Document:
    return _field(column, column.data_type) | stated(
        primaryKey=column.primary_key or None,
        primaryKeyPosition=key.index(column.name) + 1 if column.primary_key else None,
        tags=bitol.distinct([*signals, *(tag.label for tag in column.tags)]),
        quality=checks,
    )


def _field(field: Column | Part, data_type: str | None) -> Document:
    named = stated(businessName=field.alias, description=field.description, physicalType=data_type)
    return {"name": field.name, **named, **_shape(parse_sql_type(data_type), field.parts)}


def _shape(sql_type: SqlType, parts: Sequence[Part]) -> Document:
    if sql_type.family == "array":
        return stated(logicalType="array", items=_shape(sql_type.element or SqlType(""), parts))
    if parts:
        return {"logicalType": "object", "properties": [_field(part, part.type) for part in parts]}
    bounded = sql_type.family == "text" and sql_type.length
    return stated(
        logicalType=_LOGICAL_TYPES.get(sql_type.family),
        logicalTypeOptions={"maxLength": sql_type.length} if bounded else None,
    )


def _check(check: Check) -> Document:
    named = stated(name=check.type, severity=check.severity)
    if check.body is None:
        note = f"A {check.checker} check whose definition is not published."
        return {**named, "type": "text", "description": note}
    written = _as_written(check)
    return {**named, "type": "custom", "engine": check.checker, "implementation": written}


def _as_written(check: Check) -> Document:
    """The body with its type, in the shape that the checker reads."""
    body = bitol.plain(check.body)
    if check.checker == "great_expectations":
        return {"type": check.type, "kwargs": body}
    return {check.type: body or None}
